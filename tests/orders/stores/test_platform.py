from orders.models import Store
from orders.stores.registry import platform_of


def test_a_secret_is_hidden_and_a_mistyped_short_one_leaves_the_message_readable():
    def described(secret, text):
        return platform_of(Store(platform="woocommerce", secret=secret)).describe(OSError(text))

    assert described("cs_0123456789", "Bad key cs_0123456789.") == "Bad key [hidden]."
    assert described("s", "Check this address.") == "Check this address."
