# Paste this into https://api.slack.com/apps ("Create New App", "From a manifest").
# It uses Socket Mode. For signed HTTP instead, see docs/reference/formats.md.
display_information:
  name: Supplier approvals
  description: Ask for a new supplier and get a cited, recorded decision.
  background_color: "#1f3a5f"
features:
  bot_user:
    display_name: approvals
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  shortcuts:
    - name: Request a supplier
      type: message
      callback_id: request_from_message
      description: Open the form, filled in from this message
  slash_commands:
    - command: /supplier-request
      description: Request a new supplier
      usage_hint: "[what you want to buy] | ask QUESTION | check | status [ID] | supplier NAME | away | dashboard | help"
      should_escape: false
oauth_config:
  scopes:
    bot:
      - commands
      - app_mentions:read
      - chat:write
      - im:write
      - users:read
      - users:read.email
      - usergroups:read
      # Only for SLACK_MANAGER_FIELD:
      # - users.profile:read
      # Turns a channel's name into its id.
      - channels:read
      - groups:read
      # History lets the bot find its own post after a crash, so that it never posts twice.
      - channels:history
      - groups:history
      - im:history
      # To read the documents attached to a form, and to send files.
      - files:read
      - files:write
settings:
  socket_mode_enabled: true
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - message.im
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
