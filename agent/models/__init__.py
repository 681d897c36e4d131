from agent.models.cases import Case, Play, Replay
from agent.models.dashboard import Dashboard, DaySummary, ModelPrice
from agent.models.demo import DemoHistory
from agent.models.instructions import Instructions
from agent.models.pages import Analysis, MailSettings, ModelSettings, Privacy, ShopBasics
from agent.models.review import RouterExample, Verdict
from agent.models.runs import ProviderMessage, Run, Step
from agent.models.setup import Setup
from agent.models.teaching import ArticleDraft, OpenQuestion, Topic
from agent.models.trials import Trial
