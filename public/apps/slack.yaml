title: Slack
server: https://slack.com
path: /api
http:
  headers:
    Authorization: Bearer {secret:SLACK_AUTH}
  failure: {field: ok, equals: false, message: error, in_doubt: [internal_error, fatal_error]}
sign_in:
  SLACK_AUTH:
    title: Slack
    key_steps:
      - At https://api.slack.com/apps, create an app from scratch in your workspace.
      - Under OAuth & Permissions, add the bot token scopes that the tools need, such as chat:write.
      - Install the app, and copy the Bot User OAuth Token, which starts with xoxb-.
      - In Slack, invite the app to each channel that it should read or post in.
    client_steps:
      - At https://api.slack.com/apps, create an app from scratch in your workspace.
      - Under OAuth & Permissions, add Planwire's redirect address. Slack wants one that starts with https.
      - Under Basic Information, copy the client ID and the client secret.
    authorize_url: https://slack.com/oauth/v2/authorize
    token_url: https://slack.com/api/oauth.v2.access
    needs_relay: true
    test_url: "{server}/api/auth.test"
whole_api:
  # The header carries it.
  optional: [token]
  # The description is older than today's scopes.
  scopes:
    none: null
    chat:write:bot: chat:write
    chat:write:user: chat:write
    channels:write: channels:manage
    files:write:user: files:write

shapes:
  - &form {body: form}
  - &large_pages {defaults: {limit: 200}}
  - &channel string - The channel's id, such as C0123456789
  - &ts string - The message's `ts`, which is its id
  - &limit integer - Items on a page
  - &more {next_cursor?: string}
  - &history [channels:history, groups:history]
  - &message {ts: string, text?: string, user?: string, thread_ts?: string, reply_count?: integer}
  - &conversation {id: string, name: string, is_private?: boolean, is_member?: boolean, num_members?: integer}
  - &user
    id: string
    name: string
    real_name?: string
    deleted?: boolean
    is_bot?: boolean
    profile: {display_name?: string, email?: string|null, title?: string}
  - &since string - A time, such as 2025-01-31T00:00:00Z. A day ago unless you say

tools:
  - name: slack_send_message
    description: Posts a message to a Slack channel or person, or replies in a thread.
    call: POST /chat.postMessage
    scopes: [chat:write]
    input:
      channel: "string - A channel's name such as #general, or the id of a channel or a person"
      text: string - In Slack's own markup
      thread_ts?: string - The `ts` of the message to reply to
    http: *form
    output: {channel: string - Its id, ts: *ts}

  - name: slack_edit_message
    description: Changes the text of a message that this app has posted in Slack.
    call: POST /chat.update
    scopes: [chat:write]
    input: {channel: *channel, ts: *ts, text: string}
    http: *form
    output: {channel: string, ts: string}

  - name: slack_delete_message
    description: Deletes a message that this app has posted in Slack.
    call: POST /chat.delete
    scopes: [chat:write]
    input: {channel: *channel, ts: *ts}
    http: *form
    output: {channel: string, ts: string}

  - name: slack_add_reaction
    description: Reacts to a Slack message with an emoji.
    call: POST /reactions.add
    scopes: [reactions:write]
    input:
      channel: *channel
      ts: *ts
      emoji: string - Its name without colons, such as thumbsup
    http:
      body: form
      parameters: {ts: {name: timestamp}, emoji: {name: name}}
    output: {ok: boolean}

  - name: slack_list_channels
    description: Lists the channels of a Slack workspace with their ids. Of private ones, only those that the app is in.
    call: GET /conversations.list
    scopes: [channels:read, groups:read]
    input: {limit?: *limit, cursor?: string}
    http:
      defaults: {limit: 200}
      fixed: {exclude_archived: true, types: "public_channel,private_channel"}
    paging: {by: cursor, arg: cursor, size: limit, items: channels, next: [response_metadata, next_cursor]}
    output: {channels: [*conversation], response_metadata?: *more}

  - name: slack_list_messages
    description: Reads the messages of a Slack channel, newest first, without the replies in threads.
    call: GET /conversations.history
    scopes: *history
    input:
      channel: *channel
      oldest?: number|string - Only those after this time, in seconds since 1970, or after this `ts`
      latest?: number|string - Only those before this time or `ts`
      limit?: *limit
      cursor?: string
    http: *large_pages
    paging: &messages {by: cursor, arg: cursor, size: limit, items: messages, next: [response_metadata, next_cursor]}
    output: {messages: [*message]}

  - name: slack_list_new_messages
    description: Gives what people have newly written in a Slack channel since a time, oldest first.
    read_only: true
    input: {channel: *channel, since?: *since}
    output: {messages: [*message]}
    python: |
      start = datetime.fromisoformat(input.since) if input.since else datetime.now(timezone.utc) - timedelta(days=1)
      found = slack_list_messages(channel=input.channel, oldest=int(start.timestamp()))
      # A workflow that answered its own posts would never end. Other subtypes are notices, such as who has joined.
      written = [it for it in found.messages if not it.get("bot_id") and it.get("subtype") in (None, "file_share", "thread_broadcast", "me_message")]
      return {"messages": written[::-1]}
    starts:
      - title: New message
        trigger: {type: poll, key: ts, since: since}

  - name: slack_list_replies
    description: Reads a Slack thread, from the message that began it.
    call: GET /conversations.replies
    scopes: *history
    input: {channel: *channel, ts: *ts, limit?: *limit, cursor?: string}
    http: *large_pages
    paging: *messages
    output: {messages: [*message]}

  - name: slack_create_channel
    description: Creates a public Slack channel.
    call: POST /conversations.create
    scopes: [channels:manage]
    input:
      name: string - In lower case, with no spaces
    http: *form
    output: {channel: *conversation}

  - name: slack_invite_to_channel
    description: Adds people to a public Slack channel that the app is in.
    call: POST /conversations.invite
    scopes: [channels:manage]
    input:
      channel: *channel
      users: string[] - Their ids
    http:
      body: form
      parameters: {users: {style: form, explode: false}}
    output: {channel: *conversation}

  - name: slack_list_users
    description: Lists the people and bots of a Slack workspace.
    call: GET /users.list
    scopes: [users:read]
    input: {limit?: *limit, cursor?: string}
    http: *large_pages
    paging: {by: cursor, arg: cursor, size: limit, items: members, next: [response_metadata, next_cursor]}
    output: {members: [*user], response_metadata?: *more}

  - name: slack_get_user
    description: Gives a Slack user's name and profile by their id.
    call: GET /users.info
    scopes: [users:read]
    input: {user: string - Their id}
    output: {user: *user}

  - name: slack_find_user_by_email
    description: Finds the Slack user who has an email address.
    call: GET /users.lookupByEmail
    # Slack grants the second only with the first.
    scopes: [users:read, users:read.email]
    input: {email: string}
    output: {user: *user}
