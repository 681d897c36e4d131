"""The endpoints of a trial's chat. They stand in for the widget's, under the trial's address."""

from collections.abc import Callable
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from agent.channels.widget.feed import feed
from agent.channels.widget.pages import chosen_language
from agent.channels.widget.views import REFUSALS, sequence_in
from agent.evaluation.try_it import records, turns
from agent.evaluation.try_it.effects import effects
from agent.models import Trial
from config.lib.sandbox import Outdated
from tickets.conversations.services import BadMessage, check_message
from tickets.models import Conversation


def token_of(trial: Trial) -> str:
    """Only the trial's own page has this, so another site cannot post to the trial."""
    return salted_hmac("deskhand.trial", str(trial.pk), algorithm="sha256").hexdigest()


def _endpoint(
    answer: Callable[[HttpRequest, Trial], HttpResponse],
) -> Callable[..., HttpResponseBase]:
    """Refuses all but the trial's owner. The script needs a 403, and cannot use a login page."""

    @csrf_exempt
    @never_cache
    def view(request: HttpRequest, trial_id: UUID) -> HttpResponse:
        if not (request.user.is_staff and request.user.has_perm("agent.view_trial")):
            raise PermissionDenied
        trial = Trial.objects.defer("rows").filter(pk=trial_id, staff=request.user.pk).first()
        token = request.POST.get("login") or request.headers.get("X-Deskhand-Token", "")
        if trial is None or not constant_time_compare(token, token_of(trial)):
            raise PermissionDenied
        try:
            return answer(request, trial)
        except (Outdated, Trial.DoesNotExist):
            raise PermissionDenied from None
        except BadMessage as error:
            status = REFUSALS.get(type(error), 422)
            return HttpResponse(str(error), "text/plain; charset=utf-8", status)

    return view


def _session(request: HttpRequest, trial: Trial) -> HttpResponse:
    if "resume" not in request.POST and not request.headers.get("X-Deskhand-Token"):
        turns.start_again(trial)  # "New chat" was pressed
    name = trial.customer.name if trial.customer else ""
    return JsonResponse(
        {"token": token_of(trial), "resumed": trial.sequence > 0, "name": name, "notice": ""}
    )


def _send(request: HttpRequest, trial: Trial) -> HttpResponse:
    client_id = request.POST.get("client_id", "")
    text = check_message(request.POST.get("text", ""), client_id)
    answers = sequence_in(request.POST["answers"]) if "answers" in request.POST else None
    turns.receive(
        trial.pk,
        text,
        lambda sender: sender.store_message(text, client_id, answers=answers, playbooks=True),
    )
    return HttpResponse(status=204)


def _rate(request: HttpRequest, trial: Trial) -> HttpResponse:
    rating, comment = request.POST.get("rating", ""), request.POST.get("comment", "")
    turns.receive(trial.pk, "", lambda sender: sender.rate(rating, comment))
    return HttpResponse(status=204)


def _upload(request: HttpRequest, trial: Trial) -> HttpResponse:
    raise BadMessage("A trial stores no files, so it cannot take a photo.")


def _poll(request: HttpRequest, trial: Trial) -> HttpResponse:
    turns.rescue(trial)
    after = sequence_in(request.GET.get("after", ""))
    if trial.sequence <= after:
        return HttpResponse(status=204)
    with records.opened(trial):
        if (conversation := Conversation.objects.filter(pk=trial.pk).first()) is None:
            return HttpResponse(status=204)
        context: dict[str, object] = {"effects": list(effects(conversation))}
        with translation.override(chosen_language(request, conversation.language)):
            context["feed"] = feed(conversation, after, with_trace=True)
            return HttpResponse(render_to_string("try_it/feed.html", context))


ENDPOINTS = {
    "session": require_POST(_endpoint(_session)),
    "send": require_POST(_endpoint(_send)),
    "rate": require_POST(_endpoint(_rate)),
    "upload": require_POST(_endpoint(_upload)),
    "poll": require_safe(_endpoint(_poll)),
}
