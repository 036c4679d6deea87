"""Django's own commands, and `seed`, which makes the database that each replay starts from."""

import os
import shutil
import sys
from pathlib import Path

import django
from django.core.management import call_command, execute_from_command_line


def seed():
    from django.contrib.auth.models import User
    from shop.models import Author, Book, Tag

    Path("db.sqlite3").unlink(missing_ok=True)
    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser("admin", "", "trial-pass-1")
    names = ["Jane Austen", "James Baldwin", "Italo Calvino", "Joan Didion", "George Eliot"]
    authors = [Author.objects.create(name=name) for name in names]
    Tag.objects.bulk_create(Tag(name=name) for name in ["novel", "essay", "poetry"])
    Book.objects.bulk_create(
        Book(
            title=f"Book {i}",
            slug=f"b{i}",
            author=authors[i % 5],
            published=f"{2010 + i % 15}-03-01",
            in_print=i % 3 > 0,
        )
        for i in range(60)
    )
    shutil.copyfile("db.sqlite3", "seed.sqlite3")


os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
django.setup()
if sys.argv[1:] == ["seed"]:
    seed()
else:
    execute_from_command_line()
