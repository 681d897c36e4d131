import pytest

from agent.evaluation.cases.expectations import scenario_of
from agent.evaluation.play import play
from agent.evaluation.scenarios import as_yaml, load_scenarios
from orders.catalogue.saving import save_products
from tests.support.products import add_catalogue, cardigan
from tests.support.shop import Chat

pytestmark = pytest.mark.django_db


def test_a_replay_sees_the_products_as_each_turn_saw_them(save, process, tmp_path):
    add_catalogue()
    guest = Chat("")
    first = guest.say("how much is the cardigan?")
    save_products([cardigan(price="80", sold_out=())])
    second = guest.say("is it in stock?")
    save_products([cardigan(price="99", sold_out=("HA-TEAL-S",))])
    assert ("$74.00" in first["reply"], "$80.00" in second["reply"]) == (True, True)

    (file := tmp_path / "case.yaml").write_text(as_yaml(scenario_of(save(second))))
    result = process.call(play, *load_scenarios(file))
    assert [answer.reply for answer in result.answers] == [first["reply"], second["reply"]]
