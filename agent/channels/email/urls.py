from django.urls import path, re_path

from agent.channels.email import confirming, webhooks

app_name = "email"
urlpatterns = [
    path("confirm/<str:token>/", confirming.confirm, name="confirm"),
    re_path(r"^(?P<provider>[a-z_]{1,20})/(?P<kind>inbound|inbound_mime)/$", webhooks.inbound),
]
