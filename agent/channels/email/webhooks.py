"""Receives mail from a provider's webhook. Anymail validates and parses the request."""

from email import policy
from email.encoders import encode_base64
from email.parser import BytesParser

from anymail.inbound import AnymailInboundMessage
from anymail.utils import get_request_basic_auth
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.urls import resolve
from django.utils.crypto import constant_time_compare
from django.utils.datastructures import MultiValueDict
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from orders.models import Outage
from tickets.mail import incoming

SOURCE = "Mail webhook"
MAX_MEGABYTES = 40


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
        _read_large_request(request)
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
    """Return the mail's bytes, with its envelope and spam verdict added as headers."""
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


def _read_large_request(request: HttpRequest) -> None:
    """Fill the request's `body`, `POST` and `FILES`, past Django's limit on a request's size.

    That limit is one setting for every route, so raising it would let anyone post this much
    anywhere.
    """
    body = request.read(MAX_MEGABYTES * 2**20 + 1)
    if len(body) > MAX_MEGABYTES * 2**20:
        raise ValueError(f"It is larger than {MAX_MEGABYTES} MB.")
    vars(request)["_body"] = body
    if request.content_type == "multipart/form-data":
        _load_form(request, body)


def _load_form(request: HttpRequest, body: bytes) -> None:
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    form = BytesParser(policy=policy.HTTP).parsebytes(head + body)
    fields, files = QueryDict(mutable=True), MultiValueDict[str, SimpleUploadedFile]()
    for part in form.iter_parts():
        name = str(part.get_param("name", header="content-disposition"))
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes):  # an attached mail, which the parser has opened
            content = part.as_bytes().partition(b"\r\n\r\n")[2]
        if filename := part.get_filename():
            files.appendlist(name, SimpleUploadedFile(filename, content, part.get_content_type()))
        else:
            fields.appendlist(name, content.decode(errors="replace"))
    vars(request).update(_post=fields, _files=files)
