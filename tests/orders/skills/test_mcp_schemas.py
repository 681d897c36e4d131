import pytest

from orders.skills import mcp_servers

TEXT = {"type": "string"}


def read(field, name="size", required=True, **rest):
    schema = {"properties": {name: field}, "required": [name] * required, **rest}
    return mcp_servers.read_tool("tool", "", schema, False)


@pytest.mark.parametrize(
    ("field", "rules"),
    [
        ({"type": ["string", "null"], "format": "date"}, {"type": "date"}),
        ({"anyOf": [{"$ref": "#/$defs/Size"}, {"type": "null"}]}, {"choices": ("S", "M")}),
        ({"type": "integer", "exclusiveMinimum": 0}, {"type": "integer", "minimum": 1}),
        ({"type": "integer", "maximum": 2**53 - 1}, {"type": "integer"}),
    ],
)
def test_a_plain_argument_becomes_an_input(field, rules):
    [argument] = read(field, **{"$defs": {"Size": TEXT | {"enum": ["S", "M"]}}}).arguments
    assert argument.input.model_dump(exclude_defaults=True) == rules


@pytest.mark.parametrize(
    ("field", "why"),
    [
        ({"type": "object"}, "is an object"),
        ({"anyOf": [TEXT, {"type": "integer"}]}, "has no single type"),
        ({"$ref": "https://schemas.example/size"}, "has no single type"),
        ({"$ref": "#/properties/size"}, "has no type"),
        (True, "has no type"),
        (TEXT | {"enum": [*"abcdefghijklmnopqrstu"]}, "has more choices"),
    ],
)
def test_any_other_refuses_the_tool_unless_it_is_optional(field, why):
    optional = read(field, required=False)

    assert read(field).refusal.startswith(f"It requires size, which {why}")
    assert (optional.refusal, optional.arguments) == ("", [])
    assert why in optional.left_out["size"]


@pytest.mark.parametrize(
    ("name", "kind", "identity"),
    [
        ("customerEmail", "string", "customer.email"),
        ("e-mail_address", "string", "customer.email"),
        ("orderID", "string", "order.number"),
        ("order_number", "integer", "order.number"),
        ("customer_id", "string", ""),
        ("subscriptionId", "string", ""),
        ("send_email", "boolean", None),
        ("card_code", "string", None),
    ],
)
def test_an_identity_is_never_the_customers_to_give_by_default(name, kind, identity):
    assert read({"type": kind}, name).arguments[0].identity == identity
