"""Takes mail from a provider. Anymail checks and reads each provider's request."""

from email.encoders import encode_base64

from anymail.inbound import AnymailInboundMessage
from anymail.utils import get_request_basic_auth
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import resolve
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from agent.channels.email import large_posts
from orders.models import Outage
from tickets.mail import incoming

SOURCE = "Mail webhook"


@csrf_exempt
@require_http_methods(["HEAD", "POST"])
def inbound(request: HttpRequest, provider: str, kind: str) -> HttpResponse:
    if not (secret := settings.ANYMAIL["WEBHOOK_SECRET"]):  # Anymail would only warn
        raise Http404
    if not constant_time_compare(get_request_basic_auth(request) or "", secret):
        return HttpResponse(status=401, headers={"WWW-Authenticate": 'Basic realm="Deskhand"'})
    route = "/mandrill/" if provider == "mandrill" else f"/{provider}/{kind}/"
    view = resolve(route, "anymail.urls").func
    if request.method == "HEAD":  # Mandrill checks an address this way before it saves it
        return HttpResponse()
    try:
        large_posts.load(request)
        reader = view.view_class()  # type: ignore[attr-defined]
        reader.run_validators(request)
        mails = [_as_delivered(event.message) for event in reader.parse_events(request)]
    except Exception as error:  # each provider's reader fails in its own way
        Outage.report(SOURCE, f"A request from {provider} was refused: {error!r}")
        return HttpResponse("The request cannot be read.", "text/plain", 400)
    for raw in mails:
        incoming.store(raw, provider)
    Outage.clear(SOURCE)
    return HttpResponse()


def _as_delivered(message: AnymailInboundMessage) -> bytes:
    """With what the provider knows beside it in headers, as a mail server would write it."""
    sender = message.envelope_sender
    known = {
        "Return-Path": sender is not None and f"<{sender.strip('<>')}>",
        "Delivered-To": message.envelope_recipient,
        "X-Spam-Flag": message.spam_detected and "YES",
    }
    head = "".join(f"{name}: {''.join(value.split())}\n" for name, value in known.items() if value)
    for part in message.walk():
        is_bare = not part.is_multipart() and "Content-Transfer-Encoding" not in part
        if is_bare and part.get_content_maintype() not in ("text", "multipart"):
            encode_base64(part)  # or writing it out would change its bytes that look like line ends
    policy = message.policy.clone(utf8=True, refold_source="none")
    return head.encode() + bytes(message.as_bytes(policy=policy))
