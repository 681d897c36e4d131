from datetime import timedelta

import pytest

from tests.support.races import together
from tests.support.shop import NOW
from tickets.limits import Limit

pytestmark = [pytest.mark.both_databases, pytest.mark.django_db(transaction=True)]
TWICE = Limit("twice", 2, timedelta(minutes=10))


def test_a_period_starts_with_its_first_turn_and_refusals_do_not_prolong_it():
    minutes = [0, 5, 6, 9, 10, 19, 19, 20]
    taken = [TWICE.take("alex", NOW + timedelta(minutes=each)) for each in minutes]
    assert taken == [True, True, False, False, True, True, False, True]


def test_of_many_at_once_only_as_many_as_the_limit_get_a_turn():
    assert sum(together(*[lambda: TWICE.take("alex", NOW)] * 6)) == 2
    assert TWICE.take("blake", NOW)


def test_a_limit_of_none_gives_no_turn():
    assert not Limit("never", 0, TWICE.per).take("alex", NOW)


def test_an_amount_is_taken_whole_or_not_at_all_and_may_be_spent_past_the_limit():
    ten = Limit("ten", 10, TWICE.per)
    taken = [ten.take("alex", NOW, amount) for amount in (11, 6, 5, 3)]
    assert (taken, ten.is_spent("alex", NOW)) == ([False, True, False, True], False)
    ten.spend("alex", NOW, 5)
    assert [ten.is_spent("alex", at) for at in (NOW, NOW + ten.per)] == [True, False]
