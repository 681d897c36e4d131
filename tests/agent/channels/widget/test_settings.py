import pytest

from tickets.models import WidgetSettings

FORM = {"name": "Lamps", "colour": "#ffe066", "greeting": "Hi"}


def save(admin_client, **fields):
    address = admin_client.get("/admin/tickets/widgetsettings/").url
    return admin_client.post(address, {**FORM, **fields})


def test_staff_get_the_snippet_and_customers_their_settings(admin_client, client):
    form = admin_client.get("/admin/tickets/widgetsettings/", follow=True).text
    assert "src=&quot;http://testserver/widget.js&quot;" in form
    save(admin_client, greeting="10% off <b>now</b>", suggested_questions='Is "A" in?\r\n\r\nB?')
    page = client.get("/chat/frame").text
    assert "10% off &lt;b&gt;now" in page
    assert page.count("data-say=") == 2
    assert "--accent: #ffe066; --on-accent: #000;" in client.get("/chat/theme.css").text
    assert '"name": "Lamps"' in client.get("/widget.js").text


def test_only_allowed_origins_may_frame_the_chat(admin_client, client):
    save(admin_client, allowed_origins="https://Shop.example:443/\r\nhttp://shop.test:8080")
    frame = client.get("/chat/frame")
    policy = frame["Content-Security-Policy"]
    assert policy.endswith("frame-ancestors 'self' https://shop.example http://shop.test:8080")
    assert "unsafe" not in policy
    assert "X-Frame-Options" not in frame
    assert client.get("/chat/")["Content-Security-Policy"].endswith("frame-ancestors 'none'")
    assert WidgetSettings.current().link_hosts == {"shop.example", "shop.test"}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("allowed_origins", "*"),
        ("allowed_origins", "shop.example"),
        ("allowed_origins", "https://shop.example/cart"),
        ("allowed_origins", "https://shop.example; script-src *"),
        ("allowed_link_hosts", "https://ups.example"),
        ("colour", "red"),
    ],
)
def test_a_bad_setting_is_refused_at_its_field(admin_client, field, value):
    assert list(save(admin_client, **{field: value}).context["adminform"].form.errors) == [field]


@pytest.mark.parametrize(
    ("colour", "text"), [("#767676", "#fff"), ("#777777", "#000"), ("#0000ff", "#fff")]
)
def test_text_is_readable_on_any_colour(colour, text):
    assert WidgetSettings(colour=colour).text_colour == text


@pytest.mark.parametrize(
    ("asked", "accepted", "language"),
    [
        ("vi", "id", "vi"),
        ("zh-TW", "", "zh-hant"),
        ("it", "it, id;q=0.8", "id"),
        ("", "it", "en"),
        ("", "pt-BR", "pt"),
        ("", "zh-HK", "zh-hant"),
        ("", "zh", "zh-hans"),
    ],
)
def test_the_language_is_the_loaders_or_else_the_browsers(client, asked, accepted, language):
    page = client.get("/chat/frame", {"lang": asked}, headers={"Accept-Language": accepted})
    assert f'<html lang="{language}">' in page.text
