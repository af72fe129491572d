"""The Web API's methods, a module for each family. Importing a module registers its methods."""

from supplier_bot.sandbox.methods import chat, conversations, files, users, views
from supplier_bot.sandbox.methods.registry import METHODS, Request

__all__ = ["METHODS", "Request", "chat", "conversations", "files", "users", "views"]
