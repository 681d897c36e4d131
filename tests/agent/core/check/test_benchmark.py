import pytest

from benchmarks.reply_check import BATCHES, results


@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.parametrize(("is_true", "threshold"), [(True, 0.98), (False, 0.95)])
def test_the_benchmark_meets_its_threshold(batch, is_true, threshold):
    verdicts = [each.is_right for each in results(batch) if each.is_true == is_true]
    assert len(verdicts) >= 50
    assert sum(verdicts) / len(verdicts) >= threshold
