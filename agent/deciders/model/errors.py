"""Names the fault behind a failed request, and says whether trying again can help."""

import re
import ssl
from collections.abc import Mapping

from agent.deciders.model.wire import dig

BILLING_CODES = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
}
# llama.cpp answers 500 to a request that it cannot serve, as it does to a garbled generation.
UNSUPPORTED = re.compile(r"--jinja|unsupported|not support", re.IGNORECASE)


class ModelError(Exception):
    def __init__(
        self,
        message: str,
        *,
        transient: bool = False,
        retry_after: float = 0,
        wrong_protocol: bool = False,
    ) -> None:
        super().__init__(message)
        self.transient = transient
        self.retry_after = retry_after
        self.wrong_protocol = wrong_protocol  # another protocol might work


def from_response(status: int, headers: Mapping[str, str], body: object, secret: str) -> ModelError:
    error = dig(body, "error") or dig(body, 0, "error") or body  # Gemini wraps it in a list
    if status == 200 and isinstance(inner := dig(error, "code"), int):
        status = inner  # OpenRouter sends its errors as 200
    codes = {str(dig(error, "code")), str(dig(error, "type"))}
    message = error if isinstance(error, str) else str(dig(error, "message") or "")
    said = f"HTTP {status}: {message.replace(secret, '[key]')[:300] or 'no readable body'}"

    if status == 402 or codes & BILLING_CODES:
        return ModelError(f"The provider refused for billing reasons ({said}).")
    if status == 403 and not re.search(r"\bkey\b", message, re.I):
        advice = "Check that the account may use this model, from this country and network."
        return ModelError(f"The server denied access ({said}). {advice}")
    if status in (401, 403):
        return ModelError(f"The key was refused ({said}). Check OPENAI_API_KEY.")
    if "content_filter" in codes:
        return ModelError(f"The provider's content filter refused the prompt ({said}).")
    if "DeploymentNotFound" in codes:
        advice = "Set DESKHAND_MODEL to the deployment's name in Azure."
        return ModelError(f"The server has no such deployment ({said}). {advice}")
    if "model_not_found" in codes or (status == 404 and "model" in message.lower()):
        return ModelError(f"The server has no such model ({said}). Check DESKHAND_MODEL.")
    if status in (404, 405):
        advice = "Check DESKHAND_PROTOCOL, and OPENAI_BASE_URL, which usually ends in /v1."
        return ModelError(f"The server has no such route ({said}). {advice}", wrong_protocol=True)
    is_refusal = status in (400, 422) or (status == 500 and UNSUPPORTED.search(message))
    if is_refusal and re.search(r"tool|response_format|schema", message, re.I):
        wanted = "responses" if re.search("reasoning|responses", message) else "another protocol"
        advice = f"Set DESKHAND_PROTOCOL to {wanted}; check_model finds one that works."
        return ModelError(
            f"The server refused the protocol ({said}). {advice}", wrong_protocol=True
        )
    if status in (200, 408, 409, 429) or status >= 500:
        return ModelError(
            f"The server failed ({said}).", transient=True, retry_after=_wait(headers)
        )
    return ModelError(f"The server refused the request ({said}).", wrong_protocol=True)


def from_connection(error: BaseException, host: str) -> ModelError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    while cause and isinstance(cause.__cause__, ssl.SSLError):  # aiohttp wraps it in one of its own
        cause = cause.__cause__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return ModelError(
            f"The TLS certificate of {host} was not accepted ({cause.verify_message}). "
            "If your own authority issued it, name that authority's file in SSL_CERT_FILE."
        )
    if isinstance(cause, ssl.SSLError):
        advice = "Check whether OPENAI_BASE_URL should start with http://."
        return ModelError(f"TLS with {host} failed ({cause.reason}). {advice}", transient=True)
    message = f"Cannot reach the model's server at {host}. Check OPENAI_BASE_URL."
    return ModelError(message, transient=True)


def _wait(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "")):
            return float(value) / per_second
    return 0
