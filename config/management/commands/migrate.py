from typing import Any

from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from config.lib import encryption
from config.roles import update_roles


class Command(migrate.Command):
    help = "Update the database's schema, the Support and Manager roles, and secrets' encryption."

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        only_looking = options["plan"] or options["check_unapplied"]
        if not only_looking and is_fully_migrated():
            update_roles()
            if encryption.encrypt_with_newest_key():
                self.stderr.write(encryption.UNREADABLE)


def is_fully_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
