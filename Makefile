PYTHON ?= python3
PORT ?= 8000

.PHONY: run test test-postgresql setup messages

run: setup
	@exec .venv/bin/python manage.py serve --demo --port $(PORT)

test: .venv/.installed-dev
	.venv/bin/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

# SQLite hides races, and stores text that PostgreSQL refuses. This starts a server of its own.
test-postgresql: .venv/.installed-dev
	.venv/bin/python -m tests.on_postgresql

setup: .venv/.installed

.venv/.installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit("Deskhand needs Python 3.11 or newer." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --requirement requirements.txt
	@touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	.venv/bin/python -m pip install --quiet --requirement requirements-dev.txt
	@touch $@

# For those who change a customer-facing text. Needs GNU gettext.
messages: setup
	.venv/bin/python manage.py makemessages --all --no-location --no-wrap --no-obsolete \
		--ignore tests --ignore benchmarks
	.venv/bin/python manage.py compilemessages --ignore .venv
