from datetime import datetime

from django.utils.translation import gettext as _

from agent.replies.formats import moment, paragraph


def handoff_notice(opens_at: datetime | None, *, asks_for_email: bool) -> str:
    passed = _("I've passed this to a person on our team, who will get back to you.")
    return paragraph([passed, *while_waiting(opens_at, asks_for_email=asks_for_email)])


def while_waiting(opens_at: datetime | None, *, asks_for_email: bool) -> list[str]:
    sentences = []
    if opens_at:
        sentences.append(_("We're closed now, and back on %(time)s.") % {"time": moment(opens_at)})
    if asks_for_email:
        sentences.append(_("If you can't wait here, type your email address so we can reach you."))
    return sentences
