import pytest

from agent.deciders.parsing.addresses import corrected, find_address
from orders.models import ADDRESS_FIELDS

# Each address is written as name|line1|line2|city|region|postal_code|country.
REQUESTS = {
    "I want to change it to 5 High St, Leeds, LS1 4AB please": "|5 High St||Leeds||LS1 4AB|",
    "new address: 9 Elm Ave, Apt 4, Austin TX 73301, USA": "|9 Elm Ave|Apt 4|Austin|TX|73301|US",
    "Send 125 to 77 Oak Road Salem OR 97301. Thanks!": "|77 Oak Road||Salem|OR|97301|US",
    "Ship to 1 Bay Rd, Tampa, 33602 for order 125": "|1 Bay Rd||Tampa||33602|",
    "Ubah alamat ke Jl. Mawar No. 5, Bandung, 40115": "|Jl. Mawar No. 5||Bandung||40115|",
    "Đổi địa chỉ thành 12 Lê Lợi, Quận 1, Huế": "|12 Lê Lợi|Quận 1|Huế|||",
    "请把地址改为广东省深圳市科技路8号502室": "|科技路8号|502室|深圳市|广东省||",
    "請寄到106台北市忠孝東路四段9號5樓，謝謝": "|忠孝東路四段9號|5樓|台北市||106|",
    "Envíalo a Calle del Sol 45, 3º B, 28014 Madrid": "|Calle del Sol 45|3º B|Madrid||28014|",
    "Bitte an Hauptstr. 5 10117 Berlin schicken": "|Hauptstr. 5||Berlin||10117|",
    "Livrez au 12, rue de la Paix, 75002 Paris, France": "|12, rue de la Paix||Paris||75002|FR",
    "Mudar para Rua Alta, 150, Santos - SP, 11010-100": "|Rua Alta, 150||Santos|SP|11010-100|",
}
ANSWERS = {
    "10 Unter den Linden, Berlin 10117": "|10 Unter den Linden||Berlin||10117|",
    "Jane Smith, 5 High Street, Leeds, LS1 4AB": "Jane Smith|5 High Street||Leeds||LS1 4AB|",
    "Jo Li\nFlat 2\n5 High St\nLeeds\nLS1 4AB\nUK": "Jo Li|5 High St|Flat 2|Leeds||LS1 4AB|GB",
    "Jo Li 5 High Street Leeds LS1 4AB": "Jo Li|5 High Street||Leeds||LS1 4AB|",
    "An der Alster 12a\n20099 Hamburg\nDeutschland": "|An der Alster 12a||Hamburg||20099|DE",
    "Good Morning, 5 Elm St, Salem": "|5 Elm St||Salem|||",
    "500 NE Broadway Portland OR 97232": "|500 NE Broadway||Portland|OR|97232|US",
    "12345 Bay Blvd Apt 12 Studio City CA 91604": "|12345 Bay Blvd|Apt 12|Studio City|CA|91604|US",
    "9 Elm St, Port Washington 11050": "|9 Elm St||Port Washington||11050|",
    "9 Elm St, Atlanta, Georgia": "|9 Elm St||Atlanta|Georgia||",
    "9 Elm St, Salem, TX 97301": "|9 Elm St||Salem|TX|97301|",
    "9 Elm St, Salem, OR 97301, ring twice": "|9 Elm St||Salem|OR|97301|US",
    "9 Elm St Salem OR 97301 503-555-0142": "|9 Elm St||Salem|OR|97301|US",
    "15 George St, Perth WA 6000": "|15 George St||Perth|WA|6000|",
    "5 High St, Otley, Yorkshire, LS21 1AB": "|5 High St|Otley, Yorkshire|||LS21 1AB|",
    "5 High St, Romford, RM7 5RT": "|5 High St||Romford||RM7 5RT|",
    "5 High St, Berkhamsted HP4 1ZT": "|5 High St||Berkhamsted||HP4 1ZT|",
}
PROPOSED = "Jo Li|14 Oak Street||Portland|OR|97232|US"


def address(text):
    return dict(zip(ADDRESS_FIELDS, text.split("|"), strict=True))


@pytest.mark.parametrize(("text", "fields"), REQUESTS.items())
def test_an_address_is_read_out_of_a_request(text, fields):
    assert find_address(text, country="US") == address(fields)


@pytest.mark.parametrize(("text", "fields"), ANSWERS.items())
def test_an_address_alone_is_read_when_it_was_asked_for(text, fields):
    assert find_address(text, asked=True, country="US") == address(fields)
    assert find_address(text, country="US") is None


@pytest.mark.parametrize(
    ("text", "country", "is_shown"),
    [
        ("5 High St, Leeds, LS1 4AB", "GB", True),
        ("5 High St, London, SW1A 1AA", "IE", False),
        ("Jl. Mawar 5, Bandung, Jawa Barat 40115", "ID", True),
        ("上海市南京路100号", "CN", True),
        ("Calle Sol 5, 45001 Toledo", "ES", True),
        ("5 Main St, Toledo 43604", "ES", False),
        ("12 rue Haute, 75002 Paris", "DE", False),
        ("9 Elm St, Salem, OR 97301", "", False),
    ],
)
def test_the_orders_country_is_used_only_if_the_address_shows_it(text, country, is_shown):
    assert find_address(text, asked=True, country=country)["country"] == country * is_shown


@pytest.mark.parametrize(
    "text",
    [
        "I need to change the address on order 125, please",
        "The address is wrong, order 125",
        "they were 165",
        "I paid 165, Visa",
        "2 on the way",
        "2 mugs, 1 teapot",
        "It was sent to 14 Oak Street, Portland. It should go to 9 Elm Ave, Salem",
        "to 1 " * 2000,
    ],
    ids=lambda text: text[:30],
)
def test_other_talk_has_no_address(text):
    assert find_address(text, asked=True, country="US") is None


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("Sorry, it's 41 Oak Street", {"line1": "41 Oak Street"}),
        ("41 Oak Street, Portland", {"line1": "41 Oak Street"}),
        ("41, not 14", {"line1": "41 Oak Street"}),
        ("the house number is 41", {"line1": "41 Oak Street"}),
        ("please add apartment 5B, thanks", {"line2": "apartment 5B"}),
        ("加上502室", {"line2": "502室"}),
        ("the zip is 97233", {"postal_code": "97233"}),
        ("邮编是97233", {"postal_code": "97233"}),
        ("nein, die PLZ ist 97233", {"postal_code": "97233"}),
        ("the name is Ann Li", {"name": "Ann Li"}),
        ("the country is Canada", {"country": "CA"}),
        ("no, Weg 5, 10117 Berlin", address("Jo Li|Weg 5||Berlin||10117|")),
    ],
)
def test_a_correction_changes_only_what_it_names(text, changes):
    assert corrected(address(PROPOSED), text) == address(PROPOSED) | changes


@pytest.mark.parametrize(
    "text",
    [
        "",
        "yes",
        "yes, 14 oak street, portland",
        "no, order 128",
        "no, number 128",
        "128 not 125",
        "10452",
        "is it 41 Oak Street?",
        "don't add apartment 5B",
        "the name is wrong",
    ],
)
def test_anything_else_is_no_correction(text):
    assert corrected(address(PROPOSED), text) is None
