from decimal import Decimal

import pytest

from orders.addresses import check_address, country_code
from orders.changes.kinds import get_kind
from orders.models import ADDRESS_FIELDS, Order, OrderChange, ShopPolicy


def address(places):
    """`places` is city|region|postal_code|country."""
    return dict(zip(ADDRESS_FIELDS, ["", "1 Main St", "", *places.split("|")], strict=True))


@pytest.mark.parametrize(
    ("typed", "tidied"),
    [
        (" Portland |oregon|97232|usa", "Portland|OR|97232|US"),
        ("Portland||97232|US", "Portland|OR|97232|US"),
        ("Leeds|West Yorkshire|ls14ab|UK", "Leeds|West Yorkshire|LS1 4AB|GB"),
        ("Montréal|Québec|h3z2y7|Canada", "Montréal|QC|H3Z 2Y7|CA"),
        ("Köln||D-50667|Deutschland", "Köln||50667|DE"),
        ("Santos||11010100|Brasil", "Santos|SP|11010-100|BR"),
        ("Bandung||40115|ID", "Bandung||40115|ID"),
        ("Huế|||Việt Nam", "Huế|||VN"),
        ("深圳市|广东||中国", "深圳市|广东||CN"),
        ("Dubai||00000|UAE", "Dubai|||AE"),
        ("||018956|SG", "||018956|SG"),
    ],
)
def test_a_real_address_is_tidied_and_accepted(typed, tidied):
    assert check_address(address(typed)) == (address(tidied), {})


@pytest.mark.parametrize(
    ("typed", "faults"),
    [
        ("Berlin||10117|", {"country": "required"}),
        ("Berlin||10117|Narnia", {"country": "invalid"}),
        ("Berlin||1011|DE", {"postal_code": "invalid"}),
        ("Leeds|||GB", {"postal_code": "required"}),
        ("|OR|97232|US", {"city": "required"}),
        ("Portland|TX|97232|US", {"postal_code": "invalid"}),
        ("Portland|Bavaria|97232|US", {"region": "invalid"}),
    ],
)
def test_each_field_at_fault_is_named(typed, faults):
    assert check_address(address(typed))[1] == faults


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("US", ["us", "U.S.A.", "Estados Unidos", "etats-unis", "EE. UU.", "美國", "Hoa Kỳ"]),
        ("GB", ["UK", "GBR", "England", "Royaume-Uni"]),
        ("", ["", "ZZ", "EU", "all", "Narnia"]),
    ],
)
def test_a_country_is_known_by_its_codes_and_names(code, names):
    assert {country_code(name) for name in names} == {code}


@pytest.mark.parametrize(
    ("old", "new", "waits"),
    [
        ("US", "US", False),
        ("USA", "US", False),
        ("US", "DE", True),
        ("US", "", True),
        ("", "", True),
    ],
)
def test_a_move_that_may_be_abroad_needs_approval(old, new, waits):
    change = OrderChange(
        order=Order(ship_country=old), kind="address", amount=Decimal(1), address={"country": new}
    )
    assert get_kind(change.kind).needs_approval(change, ShopPolicy()) == waits
