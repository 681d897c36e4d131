import pytest

from agent.deciders.reading.addresses import find_address


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("I want to change it to 5 High St, Leeds, LS1 4AB please", "5 High St|Leeds|LS1 4AB"),
        (
            "new address: 9 Elm Ave, Apt 4, Austin TX 73301, USA",
            "9 Elm Ave|Apt 4|Austin|US|73301|TX",
        ),
        ("Send 125 to 77 Oak Road Salem OR 97301. Thanks!", "77 Oak Road|Salem|97301|OR"),
        ("Ship to 1 Bay Rd, Tampa, 33602 for order 125", "1 Bay Rd|Tampa|33602"),
        ("Ubah alamat ke Jl. Mawar No. 5, Bandung, 40115", "Jl. Mawar No. 5|Bandung|40115"),
        ("Đổi địa chỉ thành 12 Lê Lợi, Quận 1, Huế", "12 Lê Lợi|Quận 1|Huế"),
        ("请把地址改为上海市南京路100号", "上海市南京路100号"),
    ],
)
def test_an_address_is_read_out_of_a_request(text, fields):
    assert "|".join(find_address(text).fields.values()) == fields


@pytest.mark.parametrize(
    "text", ["I need to change the address on order 125, please", "The address is wrong, order 125"]
)
def test_a_request_with_no_address_has_none(text):
    assert find_address(text) is None
