from django.urls import path

from agent.channels.widget import files, pages, views

app_name = "chat"
urlpatterns = [
    path("chat/poll", views.poll, name="poll"),
    path("chat/session", views.session),
    path("chat/send", views.send),
    path("chat/upload", views.upload),
    path("chat/rate", views.rate),
    path("widget.js", pages.loader, name="loader"),
    path("chat/loaded.js", pages.loaded, name="loaded"),
    path("chat/", pages.page, name="page"),
    path("chat/frame", pages.frame, name="frame"),
    path("chat/theme.css", pages.theme, name="theme"),
    path("chat/photos/<uuid:photo_id>", files.photo, name="photo"),
    path("chat/attachments/<uuid:attachment_id>", files.attachment, name="attachment"),
]
