"""A saved case replays edits, exchanges and the stages of earlier returns as they were."""

import pytest
import time_machine

from agent.evaluation.cases.expectations import scenario_of
from agent.evaluation.play import play
from agent.evaluation.scenarios import as_yaml, load_scenarios
from orders.models import OrderChange
from tests.agent.tools.test_edits import SWAP
from tests.agent.tools.test_returns import EXCHANGE, RETURN
from tests.support.catalogue import CAP, add_catalogue, delivered, set_policy, unshipped, vest
from tests.support.shop import NOW, talk

pytestmark = pytest.mark.django_db
WHERE = "Where is my refund for order 900?"


@pytest.mark.parametrize(
    ("add", "earlier", "stage", "script"),
    [
        (unshipped, "", "", f"{SWAP} | Ash / S · $30.00 | yes"),
        (delivered, f"{RETURN} | yes", "received", WHERE),
        (delivered, f"{RETURN} | yes", "approved", WHERE),
        (delivered, f"{EXCHANGE} | Ash / S · $30.00 | yes", "approved", WHERE),
    ],
)
def test_the_replay_gives_the_same_reply(save, process, tmp_path, add, earlier, stage, script):
    add_catalogue()
    add(vest(), CAP, discount_amount="10.00", total="40.00")
    set_policy(return_fee="4.50")
    with time_machine.travel(NOW):
        if earlier:
            talk(earlier)
            OrderChange.objects.update(progress=stage)
        run = talk(script)
    (file := tmp_path / "case.yaml").write_text(as_yaml(scenario_of(save(run))))
    told = run["reply"].removesuffix("\n\nItems changed: 900")  # a replay leaves out receipts
    assert process.call(play, *load_scenarios(file)).answers[-1].reply == told
