from django.urls import reverse

from tickets.models import Article


def test_staff_add_an_article_and_cannot_repeat_its_title(admin_client):
    page = reverse("admin:tickets_article_add")
    admin_client.post(page, {"title": "Returns", "body": "30 days.", "published": "on"})
    again = admin_client.post(page, {"title": "RETURNS", "body": "60 days."})
    assert "Another article has this title." in again.text
    assert Article.objects.get().body == "30 days."
    assert "Returns" in admin_client.get(reverse("admin:tickets_article_changelist")).text
