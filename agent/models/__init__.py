from agent.models.evaluation import Case, Instructions, Play, Replay, Trial
from agent.models.pages import Analysis, Dashboard, MailSettings, ModelSettings, Privacy, ShopBasics
from agent.models.review import DaySummary, ModelPrice, RouterExample, Verdict
from agent.models.runs import ProviderMessage, Run, Step
from agent.models.setup import DemoHistory, Setup
from agent.models.teaching import ArticleDraft, OpenQuestion, Topic
