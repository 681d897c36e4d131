from contextlib import nullcontext

import pytest
from django.contrib.auth.models import User

from agent.evaluation.cases import replaying
from agent.evaluation.cases.saving import save_case
from agent.evaluation.scratch import scratch_process
from agent.management.commands import evaluate
from agent.models import Case, Run


@pytest.fixture(scope="session")
def process():
    with scratch_process() as started:
        yield started


@pytest.fixture
def one_process(process, monkeypatch):
    """Replays share a real scratch process, with no model, since each start takes seconds."""
    for module in (replaying, evaluate):
        monkeypatch.setattr(module, "scratch_process", lambda *_: nullcontext(process))


@pytest.fixture
def staff(db):
    return User.objects.create(username="lead")


@pytest.fixture
def save(staff):
    def saved(run, corrected=None):
        wrong = {"was_wrong": corrected is not None, "corrected_answer": corrected or ""}
        return save_case(Run.objects.get(pk=run["id"]), staff, **wrong)

    return saved


@pytest.fixture
def replay(staff):
    def result(case, **against):
        started = replaying.start(Case.objects.filter(pk=case.pk), staff, **against)
        replaying.work_on_due()
        return started.plays.get().result

    return result
