import pytest

from agent import encoder
from agent.core.steps import Kind
from agent.tools import meaning_index
from agent.tools.ranking import Ranking
from tests.agent.tools.dispatching import Visit
from tickets.articles.demo import demo_articles, load_demo_articles
from tickets.models import Article

pytestmark = pytest.mark.django_db

ABROAD = {
    "Kebijakan pengembalian": "Barang dapat dikembalikan dalam 30 hari setelah diterima.",
    "Metode pembayaran": "Kami menerima transfer bank dan kartu kredit.",
    "Chính sách đổi trả": "Bạn có thể đổi trả hàng trong vòng 30 ngày kể từ khi nhận hàng.",
    "Phí vận chuyển": "Miễn phí vận chuyển cho đơn hàng từ 500.000 đồng.",
    "退货政策": "收到商品后30天内可以申请退货，退货运费由我们承担。",
    "付款方式": "我们接受支付宝、微信支付和信用卡。",
}


@pytest.fixture
def model(settings, tmp_path, real_encoder):
    settings.DESKHAND_ENCODER, settings.DATA_DIR = True, tmp_path
    return encoder.encoder()


@pytest.fixture(params=["words", "meaning"])
def either_way(request):
    if request.param == "meaning":
        request.getfixturevalue("model")


def search(question):
    return Visit().call("search_help", question=question)


def first_title(question):
    found = search(question)
    assert found.conclusive
    return found.fact.passages[0].title if found.fact else None


def test_covered_questions_find_their_article(either_way):
    load_demo_articles()
    expected = {
        "what's your return policy?": "Return policy",
        "retrun policy": "Return policy",
        "how long do refunds take": "When refunds arrive",
        "is shiping free": "Shipping costs",
        "can I pay with PayPal?": "Payment methods",
    }
    assert {question: first_title(question) for question in expected} == expected


@pytest.mark.parametrize("count", [0, 1, 3, 10])
def test_uncovered_questions_find_nothing_in_a_shop_of_any_size(either_way, count):
    Article.objects.bulk_create(demo_articles()[:count])
    for question in [
        "my lamp arrived broken",
        "how do I change my email address",
        "what is your privacy policy",
        "what is your email?",
        "???",
        "blah " * 5000,
    ]:
        assert search(question).kind is Kind.EMPTY, question


def test_other_languages_are_matched_by_their_words(either_way):
    Article.objects.bulk_create(Article(title=title, body=body) for title, body in ABROAD.items())
    expected = {
        "Berapa hari barang bisa dikembalikan?": "Kebijakan pengembalian",
        "bisa bayar pakai kartu kredit?": "Metode pembayaran",
        "phí vận chuyển là bao nhiêu?": "Phí vận chuyển",
        "chinh sach doi tra the nao": "Chính sách đổi trả",
        "请问你们的退货政策是什么？": "退货政策",
        "可以用信用卡付款吗": "付款方式",
        "barang saya rusak": None,
        "hàng của tôi bị vỡ": None,
        "我收到的台灯坏了": None,
        "今天天气怎么样": None,
    }
    assert {question: first_title(question) for question in expected} == expected


def test_a_long_article_gives_the_section_that_was_asked_about(either_way):
    body = f"## History\n{'We began in a shed. ' * 200}\n## Gift wrapping\nIt costs **$3**."
    Article.objects.create(title="About us", body=body, url="https://shop.example/about")
    best = search("do you do gift wrapping?").fact.passages[0]
    assert (best.text, best.url) == ("Gift wrapping\nIt costs $3.", "https://shop.example/about")
    assert len(search("your history").fact.passages) == 3


def test_the_next_search_sees_an_edit():
    article = Article.objects.create(title="Warranty", body="One year.")
    assert "One year." in search("warranty").summary
    article.body = "Two years."
    article.save()
    assert "Two years." in search("warranty").summary
    Article.objects.update(published=False)
    assert search("warranty").kind is Kind.EMPTY


def test_meaning_finds_what_words_miss(model):
    ranking = Ranking(demo_articles())
    assert ranking.best("do you ship to Germany", None) == []
    assert ranking.best("do you ship to Germany", model)[0].title == "Where we ship"


def test_a_new_process_encodes_only_what_changed(model, monkeypatch, tmp_path):
    (tmp_path / "help-vectors.npz").write_text("damaged")
    articles = demo_articles()
    Ranking(articles).best("returns", model)
    encoded, encode = [], model.encode
    monkeypatch.setattr(model, "encode", lambda texts: encoded.extend(texts) or encode(texts))
    articles[0].body = "You have a year."
    Ranking(articles).best("returns", model)
    assert encoded == ["Return policy. You have a year.", "returns"]


def test_words_serve_until_the_articles_are_encoded(model, monkeypatch):
    monkeypatch.setattr(meaning_index, "ENCODING_SECONDS", 0)
    assert Ranking(demo_articles()).best("return policy", model)[0].title == "Return policy"
