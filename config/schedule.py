"""What beat starts, and how often. Each task looks in the database for what is due."""

SECONDS_BETWEEN = {
    "agent.runtime.tasks.sweep": 3,
    "agent.runtime.tasks.sweep_background": 3,
    "agent.runtime.tasks.send_mail": 10,
    "agent.channels.email.tasks.fetch_mail": 30,
    "agent.channels.email.tasks.take_in_mail": 5,
    "agent.evaluation.cases.tasks.replay_due": 15,
    "agent.privacy.tasks.honour_store_requests": 10,
    "agent.privacy.tasks.delete_expired": 3600,
    "agent.review.dashboard.tasks.count_days": 60,
    "tickets.automation.tasks.watch_parcels": 20,
    "tickets.automation.tasks.keep_time": 30,
    "orders.importers.tasks.import_uploads": 15,
    "orders.stores.tasks.process_webhooks": 3,
    "orders.stores.tasks.send_changes": 5,
    "orders.stores.tasks.sync_stores": 10,
    "orders.stores.tasks.forget_old_webhooks": 3600,
    "orders.carriers.tasks.follow_parcels": 60,
    "orders.carriers.tasks.forget_old_watches": 3600,
    "orders.webhooks.deliver_due": 5,
    "orders.webhooks.forget_old": 3600,
}

MODULES = sorted({task.rpartition(".")[0] for task in SECONDS_BETWEEN})
