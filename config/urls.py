from django.contrib import admin
from django.urls import include, path

from agent.channels.api import api
from agent.demo.skills import visits
from agent.demo.storefront import chat_page, storefront
from config import first_login, health
from config.navigation import home
from orders.carriers.updates import easypost_webhook

handler403 = "config.admin.forbidden"

urlpatterns = [
    path("chat/", chat_page),  # wraps the widget's own page
    path("", include("agent.channels.widget.urls")),  # early, since most requests are polls
    path("healthz", health.healthz),
    path("readyz", health.readyz),
    path("metrics", health.metrics),
    path("", first_login.once_staff_exist(storefront), name="storefront"),
    path("demo/visits", visits, name="demo_visits"),
    path("webhooks/stores/", include("orders.stores.webhooks")),
    path("email/", include("agent.channels.email.urls")),
    path("api/v1/", api.urls),
    path("webhooks/easypost", easypost_webhook),
    path("admin/welcome/", first_login.page, name="first_login"),
    path("admin/login/", first_login.once_staff_exist(admin.site.login)),
    path("admin/assist/", include("agent.assist.views")),
    path("admin/", admin.site.admin_view(home)),
    path("admin/", admin.site.urls),
]
