"""Reads a provider's request, which holds a whole mail, past Django's limit on a request's size.

That limit is one setting for every route, so raising it would let anyone post this much anywhere.
"""

from email import policy
from email.parser import BytesParser

from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpRequest, QueryDict
from django.utils.datastructures import MultiValueDict

MAX_MEGABYTES = 40


def load(request: HttpRequest) -> None:
    """Afterwards its `body`, `POST` and `FILES` can be read as usual."""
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
