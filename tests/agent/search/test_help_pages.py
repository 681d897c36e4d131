import pytest

from agent.search import articles
from agent.search.articles import HelpIndex
from agent.tools.help import current_index
from tickets.models import Article

FILLER = "Our team reads every message on working days, and tries to be quick about it. " * 5
RULE = f"You can ask for a return for 21 days. {FILLER}"
EXCEPTIONS = f"Plants cannot be returned, and we take no returns of seeds. {FILLER}"


@pytest.mark.parametrize("title", ["Refund policy", "Returns"])
@pytest.mark.parametrize("heading", ["**Non-returnable goods**  \n", "## No returns\n", ""])
def test_a_question_about_a_policy_gets_its_rule_and_not_its_exceptions(title, heading):
    index = HelpIndex([Article(title=title, body=f"{RULE}\n\n{heading}{EXCEPTIONS}")])
    for question in ("What is your return policy?", "whats the policy on returns"):
        found = index.search(question, "en", None)
        assert found.is_sure
        assert "21 days" in found.passages[0].text
    assert "Plants" in index.search("Can I return seeds?", "en", None).passages[0].text


def test_a_section_headed_with_the_subject_wins_over_an_earlier_mention():
    body = f"Below are our terms for payment and returns. {FILLER}\n\n## Returns\n{RULE}"
    found = HelpIndex([Article(title="Terms", body=body)]).search("return policy?", "en", None)
    assert "21 days" in found.passages[0].text


def test_an_edit_reads_only_that_article_again(db, monkeypatch):
    lamps, _ = (Article.objects.create(title=title, body="Old.") for title in ("Lamps", "Rugs"))
    current_index()
    read, entries = [], articles.entries
    monkeypatch.setattr(
        articles, "entries", lambda *given: read.append(given[0]) or entries(*given)
    )
    lamps.body = "New."
    lamps.save()
    assert current_index().search("Lamps", "en", None).passages[0].text == "New."
    assert read == [lamps]
