from config.lib.one_row import cached_settings
from orders.models import ShopPolicy


def test_settings_are_read_once_in_a_block_and_afresh_in_an_inner_one(
    db, django_assert_num_queries
):
    with cached_settings():
        before = ShopPolicy.current().return_window_days
        ShopPolicy.objects.create(return_window_days=before + 1)
        with django_assert_num_queries(0):
            assert ShopPolicy.current().return_window_days == before
        with cached_settings():
            assert ShopPolicy.current().return_window_days == before + 1
    assert ShopPolicy.current().return_window_days == before + 1
