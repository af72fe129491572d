"""The kinds of job that the agent queues, and their lanes. The names are stored, so they never change."""

DRIVE, PUBLISH, WAKE, HAND_OVER, RENEWALS = "drive", "publish", "wake", "hand_over", "renewals"
TELL_DELEGATE, TELL_CHANGE, REPLIES_LANE = "tell_delegate", "tell_change", "replies"
TELL_IMPORT, TELL_ALARMS = "tell_import", "tell_alarms"
ASSESS_LANE, DECIDE_LANE, PUBLISH_LANE = "assess", "decide", "publish"
RECURRING = "recurring"  # The name of the one job of a kind that recurs.
