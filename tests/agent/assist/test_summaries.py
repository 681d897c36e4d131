from agent.assist import summaries
from tests.agent.privacy.test_other_people import export_of
from tests.support.shop import ALEX, BLAKE, Chat, add_order
from tickets.models import DeskSettings, Summary, Ticket


def handed_off():
    customer = Chat()
    customer.say("Talk to a person")
    return customer.conversation


def test_a_handoff_is_summarised_once_for_the_conversation_and_its_ticket(desk, model, settings):
    settings.DESKHAND_PLAYBOOKS = True
    conversation = handed_off()
    assert model.summary in desk.summarise(conversation)
    assert model.summary in desk.summarise(Ticket.objects.get())
    assert not conversation.messages.filter(text__contains=model.summary).exists()


def test_a_summary_with_an_invented_figure_is_not_shown(desk, model):
    conversation = handed_off()
    Summary.objects.ask_for(Ticket.objects.get().pk, conversation)
    model.summary = "Wants: the $999 that we owe."
    summaries.write_due()
    page = desk.page(conversation)
    assert "There is none. It did not pass the check." in page
    assert "that we owe" not in page


def test_it_is_written_in_a_staff_language_that_has_no_pack(desk, model):
    DeskSettings.objects.update_or_create(defaults={"staff_language": "fi"})
    model.summary = "Haluaa: puhua ihmiselle."
    assert model.summary in desk.summarise(handed_off())


def test_with_no_model_there_is_no_summary(desk):
    assert "model-summary" not in desk.summarise(handed_off())


def test_nothing_that_retells_a_shared_chat_is_exported_with_its_ticket(desk):
    add_order("9001", ALEX)
    add_order("9002", BLAKE)
    both = Chat("")
    both.say(f"Where is order 9001? My email is {ALEX}")
    both.say(f"Where is order 9002? My email is {BLAKE}")
    order = both.conversation.looked_up.get(number="9001")
    ticket = Ticket.objects.create(order=order, customer=order.customer, origin=both.conversation)
    ticket.conversations.add(both.conversation)
    ticket.summaries.create(conversation=both.conversation, sequence=1, text=f"Asks for {BLAKE}")
    assert BLAKE in str(desk.suggest(ticket).run.goal)
    assert BLAKE not in export_of(ALEX)
