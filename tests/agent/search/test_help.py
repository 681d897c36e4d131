from dataclasses import replace

import pytest

from agent.core.steps import Kind
from agent.demo.shop import demo_articles, load_demo_articles
from agent.languages import codes, pack_file
from agent.search import encoder, meaning_index
from agent.search.articles import HelpIndex
from agent.search.terms import content_words, language_of
from agent.tools.help import search_help
from tests.agent.tools.dispatching import Visit
from tickets.models import Article

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module")
def demo():
    return HelpIndex(article for code in codes() for article in demo_articles(code))


@pytest.fixture(scope="module")
def vectors_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("vectors")


@pytest.fixture
def model(settings, vectors_folder, real_encoder, monkeypatch):
    settings.DESKHAND_ENCODER, settings.DATA_DIR = True, vectors_folder
    monkeypatch.setattr(meaning_index, "ENCODING_SECONDS", 600)
    return encoder.encoder()


@pytest.fixture(params=["words", "meaning"])
def either(request):
    return request.getfixturevalue("model") if request.param == "meaning" else None


def search(question, language="en", **arguments):
    visit = Visit()
    visit.state = replace(visit.state, goal=replace(visit.state.goal, language=language))
    return visit.call("search_help", question=question, **arguments)


def answer(found):
    return found.passages[0].title if found and found.is_sure else None


def titles(found):
    return [passage.title for passage in found.passages] if found else []


def test_a_question_is_answered_as_people_type_it(demo, either):
    expected = {
        "whats the retrun policy": "Return policy",
        "hi guys, just wondering how long refunds take?": "When refunds arrive",
        "is shiping free": "Shipping costs",
        "how much is postage": "Shipping costs",
        "can I pay with PayPal?": "Payment methods",
        "guarantee": "Warranty",
    }
    assert {each: answer(demo.search(each, "en", either)) for each in expected} == expected


@pytest.mark.parametrize("count", [0, 1, 3, 10])
def test_nothing_is_sure_where_no_article_is_the_answer(either, count):
    index = HelpIndex(demo_articles()[:count])
    for question in [
        "how much did I pay for shipping?",
        "which address is it going to?",
        "can you cancel 1042?",
        "your return policy is a joke",
        "my lamp arrived broken",
        "how do I change my email address",
        "what is your privacy policy",
        "is it free?",
        "???",
    ]:
        assert answer(index.search(question, "en", either)) is None, question


def test_a_title_is_no_answer_to_a_question_that_lacks_its_subject(either):
    index = HelpIndex([Article(title="When refunds arrive", body="In 3 days, for any order.")])
    assert answer(index.search("when do orders arrive?", "en", either)) is None
    assert answer(index.search("when do refunds come?", "en", either)) == "When refunds arrive"


def test_two_questions_find_both_articles_and_neither_is_the_answer(demo, either):
    found = demo.search("do you take paypal and how long is the warranty?", "en", either)
    assert (set(titles(found)[:2]), found.is_sure) == ({"Payment methods", "Warranty"}, False)


def test_a_topic_completes_a_follow_up_and_leaves_a_whole_question_alone(demo, either):
    assert answer(demo.search("Is it free?", "en", either, "return")) == "Return policy"
    assert answer(demo.search("¿Es gratis?", "es", either, "return")) == "Política de devoluciones"
    assert answer(demo.search("do you ship abroad?", "en", either, "return")) == "Where we ship"


def test_code_can_give_a_topic_that_models_are_not_told_of():
    load_demo_articles()
    assert answer(search("Gratis?", "id", topic="return").fact) == "Kebijakan pengembalian barang"
    assert list(search_help.schema["properties"]) == ["question"]


@pytest.mark.parametrize(
    ("language", "general", "own"),
    [
        ("es", "cuanto cuestan los envios", "¿cuánto pagué de envío?"),
        ("de", "wie hoch sind die Lieferkosten", "was habe ich für den Versand bezahlt?"),
        ("fr", "quel est le prix de la livriason", "combien j'ai payé la livraison ?"),
        ("pt", "qual o preco do frete", "quanto paguei de frete?"),
        ("id", "ongkirnya berapa kak", "berapa ongkir pesanan saya?"),
        ("vi", "phi ship bao nhieu", "phí ship của tôi là bao nhiêu?"),
        ("zh-hans", "请问邮费多少", "我的运费是多少？"),
        ("zh-hant", "請問郵費多少", "我的運費是多少？"),
    ],
)
def test_each_language_gets_its_own_article(demo, language, general, own):
    title = pack_file(language, "articles")["shipping-costs"]["title"]
    assert answer(demo.search(general, language, None)) == title
    assert answer(demo.search(own, language, None)) is None


def test_articles_in_another_language_serve_when_the_customers_has_none(demo):
    english = HelpIndex(demo_articles())
    assert titles(english.search("¿cuánto dura la garantía?", "es", None))[0] == "Warranty"
    assert titles(english.search("保修多久", "zh-hans", None))[0] == "Warranty"
    assert titles(english.search("warranty length", "it", None))[0] == "Warranty"
    assert titles(demo.search("are mugs dishwasher safe", "vi", None))[0].startswith("Caring")


@pytest.mark.parametrize("code", codes())
def test_every_pack_has_the_demos_articles_and_the_same_groups_of_synonyms(code):
    for name, part in [("articles", lambda pack: pack), ("search", lambda pack: pack["synonyms"])]:
        assert list(part(pack_file(code, name))) == list(part(pack_file("en", name)))
    assert {language_of(f"{a.title} {a.body}") for a in demo_articles(code)} == {code}


def test_the_tool_tells_an_answer_from_candidates_and_from_nothing():
    Article.objects.bulk_create(demo_articles())
    sure, near, none = map(search, ["warranty?", "was my refund sent?", "blah " * 5000])
    assert (sure.kind, sure.fact.is_sure) == (Kind.FOUND, True)
    assert (near.kind, near.fact.is_sure) == (Kind.EMPTY, False)
    assert near.fact.passages[0].text.split()[:4] == ["We", "issue", "your", "refund"]
    assert "We issue your refund" in near.summary
    assert (none.kind, none.fact) == (Kind.EMPTY, None)


def test_a_short_article_is_returned_whole_with_the_heading_that_matched(demo):
    best = demo.search("how do i clean cast iron", "en", None).passages[0]
    assert best.heading == "Cleaning cast-iron pans"
    assert "Machine wash cold" in best.text


def test_a_long_article_gives_one_section_and_each_has_a_label_that_returns_it():
    history = " ".join(f"In year {year} we moved to a larger shed." for year in range(50))
    body = f"## History\n{history}\n## Gift wrapping\nIt costs **$3**."
    index = HelpIndex([Article(title="About us", body=body, url="https://shop.example/about")])
    best = index.search("do you do gift wrapping?", "en", None).passages[0]
    assert (best.text, best.url) == ("Gift wrapping\nIt costs $3.", "https://shop.example/about")
    parts = index.search("your history", "en", None).passages
    assert len(parts) == 3
    for passage in (best, *parts):
        found = index.search(f"{passage.title}: {passage.heading}", "de", None, "return")
        assert (found.passages, found.is_sure) == ((passage,), True)
    assert index.search("about US", "en", None).passages[0].heading == "History"


def test_the_next_search_sees_an_edit():
    article = Article.objects.create(title="Warranty", body="One year.")
    assert "One year." in search("warranty").summary
    article.body = "Two years."
    article.save()
    assert "Two years." in search("warranty").summary
    Article.objects.update(published=False)
    assert search("warranty").kind is Kind.EMPTY


def test_content_words_are_stems_without_stop_words():
    assert content_words("Hi, whats the price of your LAMPS?", "en") == ["price", "lamp"]
    assert content_words("Was sind die Versandkosten?", "de") == ["versand", "kost"]
    assert content_words("ongkir", "id") == ["ongkir"]


def test_meaning_finds_what_words_miss(demo, model):
    question = "are the cups ok to reheat drinks in"
    assert titles(demo.search(question, "en", None)) == []
    assert titles(demo.search(question, "en", model))[0] == "Caring for your things"


def test_a_new_process_encodes_only_what_changed(model, monkeypatch, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / "help-vectors.npz").write_text("damaged")
    articles = demo_articles()[:2]
    HelpIndex(articles).search("returns", "en", model)
    encoded, encode = [], model.encode
    monkeypatch.setattr(model, "encode", lambda texts: encoded.extend(texts) or encode(texts))
    articles[0].body = "You have a year."
    HelpIndex(articles).search("returns", "en", model)
    assert encoded == ["Return policy. You have a year.", "returns"]


def test_words_serve_until_the_articles_are_encoded(model, monkeypatch, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    monkeypatch.setattr(meaning_index, "ENCODING_SECONDS", 0)
    assert answer(HelpIndex(demo_articles()).search("returns?", "en", model)) == "Return policy"
