"""What can happen. A class's name and fields are the stored format: add fields with defaults, never rename."""

from supplier_agent.domain.approval.events.accounts import *  # noqa: F403
from supplier_agent.domain.approval.events.base import *  # noqa: F403
from supplier_agent.domain.approval.events.register import *  # noqa: F403
from supplier_agent.domain.approval.events.requests import *  # noqa: F403
from supplier_agent.domain.approval.events.system import *  # noqa: F403
