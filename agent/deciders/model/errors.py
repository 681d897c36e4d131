"""Turns a failed model call into an error that names its cause and the setting to change."""

import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass

from agent.deciders.model.output import dig

BILLING_CODES = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
}
# llama.cpp answers 500 to a request that it cannot serve, as it does to a garbled generation.
UNSUPPORTED = re.compile(r"--jinja|unsupported|not support", re.IGNORECASE)


@dataclass(frozen=True)
class Wording:
    """What the settings are called in the place where they were set."""

    key: str
    address: str
    name: str
    protocol: str
    finder: str
    late: str
    certificate: str
    quotes_server: bool


IN_THE_ENVIRONMENT = Wording(
    key="OPENAI_API_KEY",
    address="OPENAI_BASE_URL",
    name="DESKHAND_MODEL",
    protocol="DESKHAND_PROTOCOL",
    finder="check_model",
    late="The model did not answer before the deadline (DESKHAND_DEADLINE_SECONDS).",
    certificate="If your own authority issued it, name that authority's file in SSL_CERT_FILE.",
    quotes_server=True,
)
ON_THE_PAGE = Wording(
    key="the key on the Model page",
    address="the address on the Model page",
    name="the model's name on the Model page",
    protocol="the protocol",
    finder="choosing Find it for me",
    late="The model did not answer in time. One that was still loading may answer a second try.",
    certificate="Check that the address has the name that is on the certificate.",
    quotes_server=False,  # the address may be that of any service on the shop's network
)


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


def response_error(
    status: int, headers: Mapping[str, str], body: object, secret: str, words: Wording
) -> ModelError:
    error = dig(body, "error") or dig(body, 0, "error") or body  # Gemini wraps it in a list
    if status == 200 and isinstance(inner := dig(error, "code"), int):
        status = inner  # OpenRouter sends its errors as 200
    codes = {str(dig(error, "code")), str(dig(error, "type"))}
    message = error if isinstance(error, str) else str(dig(error, "message") or "")
    said = f"HTTP {status}: {message.replace(secret, '[key]')[:300] or 'no readable body'}"
    if not words.quotes_server:
        said = f"HTTP {status}"

    if status == 402 or codes & BILLING_CODES:
        return ModelError(f"The provider refused for billing reasons ({said}).")
    if status == 403 and not re.search(r"\bkey\b", message, re.I):
        advice = "Check that the account may use this model, from this country and network."
        return ModelError(f"The server denied access ({said}). {advice}")
    if status in (401, 403):
        return ModelError(f"The key was refused ({said}). Check {words.key}.")
    if "content_filter" in codes:
        return ModelError(f"The provider's content filter refused the prompt ({said}).")
    if "DeploymentNotFound" in codes:
        advice = f"Set {words.name} to the deployment's name in Azure."
        return ModelError(f"The server has no such deployment ({said}). {advice}")
    if "model_not_found" in codes or (status == 404 and "model" in message.lower()):
        return ModelError(f"The server has no such model ({said}). Check {words.name}.")
    if status in (404, 405):
        advice = f"Check {words.protocol}, and {words.address}, which usually ends in /v1."
        return ModelError(f"The server has no such route ({said}). {advice}", wrong_protocol=True)
    is_refusal = status in (400, 422) or (status == 500 and UNSUPPORTED.search(message))
    if is_refusal and re.search(r"tool|response_format|schema", message, re.I):
        wanted = "responses" if re.search("reasoning|responses", message) else "another protocol"
        advice = f"Set {words.protocol} to {wanted}; {words.finder} finds one that works."
        return ModelError(
            f"The server refused the protocol ({said}). {advice}", wrong_protocol=True
        )
    if status == 200 and not isinstance(body, dict) and not words.quotes_server:
        advice = f"Check {words.address}, which usually ends in /v1."
        return ModelError(f"The answer was not a model's. {advice}", transient=True)
    if 300 <= status < 400:
        advice = f"Check {words.address}, and whether it should start with https://."
        return ModelError(f"The server sent a redirect ({said}). {advice}")
    if status in (200, 408, 409, 429) or status >= 500:
        return ModelError(
            f"The server failed ({said}).", transient=True, retry_after=_retry_after(headers)
        )
    return ModelError(f"The server refused the request ({said}).", wrong_protocol=True)


def connection_error(error: BaseException, host: str, words: Wording) -> ModelError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    while cause and isinstance(cause.__cause__, ssl.SSLError):  # aiohttp wraps it in one of its own
        cause = cause.__cause__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return ModelError(
            f"The TLS certificate of {host} was not accepted ({cause.verify_message}). "
            f"{words.certificate}"
        )
    if isinstance(cause, ssl.SSLError):
        advice = f"Check whether {words.address} should start with http://."
        return ModelError(f"TLS with {host} failed ({cause.reason}). {advice}", transient=True)
    message = f"Cannot reach the model's server at {host}. Check {words.address}."
    return ModelError(message, transient=True)


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "")):
            return float(value) / per_second
    return 0
