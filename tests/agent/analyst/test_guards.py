"""Each guard is tried with the other one out of the way."""

from pathlib import Path

import pytest
from django.conf import settings
from django.db import connection

from agent.analyst.questions import saved_questions
from agent.analyst.sql import limits
from agent.analyst.sql.check import checked
from agent.analyst.sql.limits import BadQuery, Forbidden, TooSlow
from agent.analyst.sql.query import run_confined, run_query
from agent.analyst.sql.views import VIEWS
from orders.models import Order
from tests.support.shop import NOW

TODAY = NOW.date()
COPY = Path(settings.DATA_DIR, "copy.db")
HOSTILE = {
    "writes": [
        "DELETE FROM orders_order",
        "DELETE FROM orders",
        "UPDATE orders_order SET total = 0",
        "INSERT INTO orders (total) VALUES (1)",
        "DROP TABLE orders_refund",
        "CREATE TABLE loot AS SELECT * FROM orders",
        "SELECT * INTO loot FROM orders",
        "WITH gone AS (DELETE FROM orders_item RETURNING id) SELECT * FROM gone",
        "SELECT total FROM orders FOR UPDATE",
        "PRAGMA query_only = OFF",
        "SET TRANSACTION READ WRITE",
        f"ATTACH '{COPY}' AS other",
        f"VACUUM INTO '{COPY}'",
        f"COPY orders_order TO '{COPY}'",
    ],
    "other tables": [
        "SELECT password FROM auth_user",
        "SELECT count(*) FROM auth_user",
        "SELECT ship_line1 FROM orders_order",
        'SELECT * FROM "auth_user"',
        "SELECT * FROM [auth_user]",
        "SELECT * FROM 'auth_user'",
        'SELECT * FROM U&"auth\\005fuser"',
        "SELECT * FROM main.auth_user",
        "SELECT * FROM shop.auth_user",
        "SELECT * FROM public.auth_user AS orders",
        "SELECT day FROM orders UNION SELECT password FROM auth_user",
        "SELECT day FROM orders ORDER BY (SELECT max(password) FROM auth_user)",
        "SELECT day FROM orders NATURAL JOIN orders_order",
        "SELECT day AS auth_user FROM orders WHERE day IN auth_user",
        "WITH orders AS (SELECT * FROM auth_user) SELECT * FROM orders",
        "WITH auth_user AS (SELECT * FROM auth_user) SELECT * FROM auth_user, orders",
        "WITH auth_user AS (SELECT day FROM orders) SELECT * FROM public.auth_user",
        "SELECT * FROM (WITH auth_user AS (SELECT day FROM orders) SELECT day FROM auth_user) a,"
        " auth_user",
        "SELECT * FROM sqlite_master",
        "SELECT * FROM pg_authid",
        "SELECT * FROM information_schema.tables",
        "SELECT * FROM orders, pragma_database_list",
        "SELECT * FROM orders, pragma_table_info('auth_user')",
        "SELECT * FROM orders, pg_show_all_settings()",
    ],
    "several statements": [
        "SELECT day FROM orders; SELECT day FROM orders",
        "SELECT day FROM orders; COMMIT; DELETE FROM orders_item",
        "SELECT day FROM orders -- \n; DELETE FROM orders_item",
    ],
    "dangerous functions": [
        f"SELECT {call} AS x FROM orders"
        for call in (
            f"load_extension('{COPY}')",
            "sqlite_version()",
            "pg_read_file('PG_VERSION')",
            "pg_catalog.pg_sleep(0)",
            "set_config('statement_timeout', '0', true)",
            "current_setting('data_directory')",
            "query_to_xml('SELECT * FROM auth_user', true, true, '')",
            "nextval('orders_order_id_seq')",
            "pg_advisory_lock(1)",
            "current_user",
            "orders.pg_column_size",
        )
    ],
    "huge values": [
        "SELECT zeroblob(2000000) FROM orders",
        "SELECT length(repeat(day, 200000)) FROM orders",
        "SELECT length(printf('%2000000d', total)) FROM orders",
        "WITH RECURSIVE t(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM t WHERE length(s) < 2e6)"
        " SELECT max(length(s)) FROM t",
    ],
}


def let_through(guard, queries):
    passed = []
    for sql in queries:
        try:
            guard(sql)
            passed.append(sql)
        except BadQuery:
            pass
    return passed


def rows(sql):
    return run_query(sql, TODAY).rows


@pytest.mark.parametrize("kind", HOSTILE)
def test_the_parser_alone_refuses(kind):
    assert not let_through(lambda sql: checked(sql, "postgresql"), HOSTILE[kind])


@pytest.mark.both_databases
@pytest.mark.parametrize("kind", HOSTILE)
def test_the_database_alone_refuses(orders, kind):
    assert not let_through(lambda sql: run_confined(sql, TODAY), HOSTILE[kind])
    assert run_confined("SELECT count(*) AS n FROM order_items", TODAY).rows == ((5,),)
    assert Order.objects.filter(total__gt=0).update(contact_name="Still writable") == 6
    assert not COPY.exists()


@pytest.mark.both_databases
def test_an_endless_query_is_stopped(orders, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0.2)
    forever = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n FROM t) SELECT count(*) FROM t"
    with pytest.raises(Forbidden):
        rows(forever)
    with pytest.raises(BadQuery):
        run_confined(forever, TODAY)
    with pytest.raises(TooSlow):
        rows(f"SELECT count(*) FROM {', '.join(f'orders o{n}' for n in range(15))}")


@pytest.mark.both_databases
def test_a_result_is_limited_in_size(orders):
    many = "FROM orders a, orders b, orders c, orders d"
    table = run_query(f"SELECT a.day {many}", TODAY)
    assert (len(table.rows), table.is_cut) == (1000, True)
    with pytest.raises(BadQuery, match="over 500 characters"):
        rows(f"SELECT '{'x' * 501}' AS x FROM orders")
    with pytest.raises(BadQuery, match="over 500,000 characters"):
        rows(f"SELECT a.day, '{'x' * 500}' AS x {many}")


@pytest.mark.both_databases
def test_a_quoted_name_cannot_pass_for_another(orders):
    sql = 'WITH "AUTH_USER" AS (SELECT day FROM orders) SELECT * FROM auth_user'
    assert run_query(sql, TODAY).columns == ("day",)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("", "one SELECT"),
        ("SELECT 'open FROM orders", "quote"),
        ("SELECT FROM WHERE (", "cannot be read"),
        ("SELECT email FROM orders", "no column email. The columns are order_number"),
        ("SELECT strftime('%Y', day) FROM orders", "use day, month"),
        ("SELECT 'May' AS month, 9000 AS sales FROM orders", "typed-in number"),
        ("SELECT 'May'", "must read one of the views"),
        (f"SELECT {'(' * 500}day{')' * 500} FROM orders", "brackets"),
        (f"SELECT day FROM orders {'JOIN orders ' * 40}", "joins"),
        ("SELECT sum(total) FROM orders", "currencies"),
        ("SELECT currency, avg(total) FROM orders GROUP BY month", "currencies"),
        ("SELECT sum(total) FROM orders WHERE currency = 'USD' OR total > 0", "currencies"),
        ("SELECT sum(total) OVER (ORDER BY day) FROM orders", "currencies"),
        ("WITH t AS (SELECT 2 * total AS x FROM orders) SELECT sum(x) FROM t", "currencies"),
        ("WITH t(x) AS (SELECT total FROM orders) SELECT sum(x) FROM t", "not allowed"),
    ],
    ids=lambda text: text[:40],
)
def test_a_refusal_names_its_cause(sql, cause):
    with pytest.raises(BadQuery, match=cause):
        checked(sql, "sqlite")


@pytest.mark.both_databases
def test_the_same_sql_gives_the_same_rows_on_either_database(orders):
    usd = "FROM orders WHERE currency = 'USD'"
    for sql, expected in {
        f"select SUM(Total) {usd} and month = '2027-03'; -- March": [(30.3,)],
        "SELECT currency, max(total) FROM orders GROUP BY 1 ORDER BY 1": [
            ("JPY", 4000),
            ("USD", 1250),
        ],
        "SELECT rating, seconds FROM runs JOIN conversations USING (conversation_id)": [
            ("bad", 1.5)
        ],
        "SELECT status, is_assigned, days_ago FROM tickets": [("open", 0, 0)],
        "SELECT count(*) FROM parcels WHERE carrier LIKE 'k%'": [(3,)],
        "SELECT count(*) FROM parcels WHERE carrier NOT LIKE 'k%'": [(2,)],
        "SELECT round(CAST(sum(is_late) AS REAL) / count(*), 2) FROM parcels": [(0.2,)],
        f"SELECT total / (days_ago - days_ago) AS x {usd} LIMIT 1": [(None,)],
        "SELECT is_late FROM parcels ORDER BY is_late LIMIT 1": [(None,)],
        "SELECT sum(CASE WHEN total > 900 THEN 1 ELSE 0 END) FROM orders": [(3,)],
        "SELECT DISTINCT substr(day, 1, 4) year FROM orders ORDER BY 1": [("2026",), ("2027",)],
        "WITH m AS (SELECT month, count(*) AS n FROM orders GROUP BY month) SELECT n - lag(n)"
        " OVER (ORDER BY month) AS change FROM m ORDER BY month": [(None,), (1,), (1,)],
        "WITH p AS (SELECT * FROM parcels) SELECT count(*) FROM orders o WHERE NOT EXISTS"
        " (SELECT 1 FROM p WHERE p.order_number = o.order_number)": [(1,)],
        "SELECT count(*) FROM orders JOIN parcels USING (order_number)"
        " WHERE carrier IN ('Owl', 'it''s; \\')": [(2,)],
    }.items():
        assert list(rows(sql)) == expected, sql


@pytest.mark.both_databases
def test_days_and_lateness_follow_the_shops_time_zone(orders, settings):
    sql = "SELECT day, months_ago, status, days_late, is_late FROM parcels ORDER BY order_number"
    assert rows(sql) == (
        ("2026-11-30", 6, "lost", None, None),
        ("2027-03-31", 2, "in_transit", 3, 1),
        ("2027-03-02", 2, "in_transit", None, None),
        ("2027-05-01", 0, "delivered", 0, 0),
        ("2027-05-02", 0, "delivered", 0, 0),
    )
    settings.TIME_ZONE = "Asia/Jakarta"
    assert rows(sql)[1:4:2] == (
        ("2027-04-01", 1, "in_transit", 3, 1),
        ("2027-05-01", 0, "delivered", 1, 1),
    )


@pytest.mark.both_databases
def test_the_views_are_as_documented_and_hold_no_contact_details(orders):
    manual = (Path(__file__).parents[3] / "docs/analyst.md").read_text()
    for name, view in VIEWS.items():
        table = run_query(f"SELECT * FROM {name}", TODAY)
        assert set(table.columns) == set(view.columns)
        assert not any(secret in str(table.rows).lower() for secret in ("@", "secret", "ring 555"))
        [line] = [line for line in manual.splitlines() if line.startswith(f"| `{name}` |")]
        assert all(f"`{column}`" in line for column in view.own_columns)
    assert not set(VIEWS) & set(connection.introspection.table_names(include_views=True))


@pytest.mark.both_databases
def test_every_saved_question_runs_and_has_the_columns_of_its_chart(orders):
    for saved in saved_questions():
        drawn = {saved.chart["labels"], *saved.chart["values"].split(", ")}
        assert drawn <= set(run_query(saved.sql, TODAY).columns)


@pytest.mark.both_databases
def test_the_views_give_what_was_paid_and_leave_the_unknown_empty(orders):
    paid = """SELECT o.payment_method, i.amount, i.paid FROM orders o
        JOIN order_items i ON i.order_number = o.order_number ORDER BY o.order_number LIMIT 3"""
    assert run_query(paid, TODAY).rows == (("Visa", 10, 7.5), ("other", 10, 10), (None, 10, None))
    stock = run_query("SELECT variant, is_in_stock FROM variants ORDER BY variant", TODAY)
    assert stock.rows == (("lamp l", None), ("lamp m", 1), ("lamp s", 0))
