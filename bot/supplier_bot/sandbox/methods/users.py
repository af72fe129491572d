"""Who the app is and where it connects, people, and user groups."""

from supplier_bot.sandbox.errors import ApiError
from supplier_bot.sandbox.methods.registry import Request, method
from supplier_bot.sandbox.posting import is_set
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.workspace import BOT_ID, BOT_USER_ID, TEAM_ID, User

MANAGER_FIELD = "Xf0MANAGER"


@method("auth.test")
def identify(request: Request) -> Json:
    return {
        "url": f"{request.workspace.url}/",
        "team": "Sandbox",
        "team_id": TEAM_ID,
        "user": request.workspace.manifest.bot_name,
        "user_id": BOT_USER_ID,
        "bot_id": BOT_ID,
        "is_enterprise_install": False,
    }


@method("apps.connections.open", app_level=True)
def open_connection(request: Request) -> Json:
    if request.workspace.socket_url is None:
        raise ApiError("invalid_auth")
    return {"url": request.workspace.socket_url}


@method("users.info", "users:read")
def info(request: Request) -> Json:
    return _describe(request, request.workspace.user(request["user"]))


@method("users.lookupByEmail", "users:read.email")
def lookup_by_email(request: Request) -> Json:
    wanted = request["email"].casefold()
    for user in request.workspace.users.values():
        if user.email and user.email.casefold() == wanted and not user.deleted:
            return _describe(request, user)
    raise ApiError("users_not_found")


@method("users.list", "users:read")
def list_users(request: Request) -> Json:
    users = (user for user in request.workspace.users.values() if user.team == TEAM_ID)
    return {"members": [_describe(request, user)["user"] for user in users]}


@method("users.profile.get", "users.profile:read")
def get_profile(request: Request) -> Json:
    user = request.workspace.user(request["user"])
    fields = {MANAGER_FIELD: {"value": user.manager, "alt": ""}} if user.manager else None
    return {"profile": {"real_name": user.name, "fields": fields}}


@method("team.profile.get", "users.profile:read")
def profile_fields(request: Request) -> Json:
    return {"profile": {"fields": [{"id": MANAGER_FIELD, "label": "Manager", "type": "user"}]}}


@method("usergroups.list", "usergroups:read")
def list_groups(request: Request) -> Json:
    with_users = is_set(request.args.get("include_users"))
    groups = [
        {"id": group.id, "team_id": TEAM_ID, "handle": group.handle, "name": group.handle, "date_delete": 0}
        | ({"users": list(group.members)} if with_users else {})
        for group in request.workspace.groups.values()
    ]
    return {"usergroups": groups}


@method("usergroups.users.list", "usergroups:read")
def list_members(request: Request) -> Json:
    group = request.workspace.groups.get(request["usergroup"])
    if group is None:
        raise ApiError("no_such_subteam")
    return {"users": list(group.members)}


def _describe(request: Request, user: User) -> Json:
    profile = {"real_name": user.name, "display_name": user.name, "title": user.title}
    if user.email and "users:read.email" in request.workspace.manifest.scopes:
        profile["email"] = user.email
    # No is_stranger: someone from another workspace who shares a channel is told apart by team_id alone.
    return {
        "user": {
            "id": user.id,
            "team_id": user.team,
            "name": user.handle,
            "real_name": user.name,
            "tz": user.tz,
            "deleted": user.deleted,
            "is_bot": user.bot,
            "is_restricted": user.guest,
            "is_ultra_restricted": False,
            "profile": profile,
        }
    }
