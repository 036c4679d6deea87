from django.contrib import admin

from .models import Author, Book, Chapter, Tag

admin.site.register(Author, search_fields=["name"])
admin.site.register(Tag)


class Chapters(admin.TabularInline):
    model = Chapter
    extra = 0


admin.site.register(
    Book,
    list_display=["title", "author", "published", "in_print"],
    list_filter=["in_print", "published", "tags"],
    search_fields=["title"],
    autocomplete_fields=["author"],
    filter_horizontal=["tags"],
    prepopulated_fields={"slug": ["title"]},
    inlines=[Chapters],
    list_per_page=25,
)
