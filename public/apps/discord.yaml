title: Discord
server: https://discord.com
path: /api/v10
http:
  headers:
    Authorization: Bot {secret:DISCORD_BOT_TOKEN}
    # Discord turns away a bot that looks like a browser.
    User-Agent: DiscordBot (Planwire, 1)
sign_in:
  DISCORD_BOT_TOKEN:
    title: Discord
    key_steps:
      - At https://discord.com/developers/applications, create an application.
      - Under Bot, reset the token and copy it. To read messages or list members, switch on those intents there too.
      - Under OAuth2, make a URL with the scope bot and the permissions that it needs. Open it to add the bot to your server.
whole_api: {}

in_paths:
  server_id: string - The server's id
  channel_id: &channel_id string - The channel's id
  message_id: string
  user_id: string
  role_id: string
  emoji: string - The emoji itself, or `name:id` for a server's own

shapes:
  - &text string - Up to 2,000 characters. It can mention people, but pings no role and not @everyone
  - &mild {fixed: {allowed_mentions: {parse: [users]}}}
  - &user {id: string, username: string, global_name?: string|null, bot?: boolean}
  - &message
    id: string
    channel_id: string
    content: string
    timestamp: string
    author: *user
    attachments: [{filename: string, url: string, size: integer}]
  - &since string - A time, such as 2025-01-31T00:00:00Z. A day ago unless you say

tools:
  - name: discord_send_message
    description: Posts a message in a Discord channel, as your bot.
    call: POST /channels/{channel_id}/messages
    input: {content: *text}
    http: *mild
    output: *message

  - name: discord_send_file
    description: Posts a file in a Discord channel.
    call: POST /channels/{channel_id}/messages
    input: {file: file}
    http:
      body: multipart
      parameters: {file: {name: "files[0]", style: file}}
    output: *message

  - name: discord_edit_message
    description: Changes the text of a message that your Discord bot has posted.
    call: PATCH /channels/{channel_id}/messages/{message_id}
    input: {content: *text}
    http: *mild
    output: *message

  - name: discord_delete_message
    description: Deletes a message in a Discord channel.
    call: DELETE /channels/{channel_id}/messages/{message_id}

  - name: discord_add_reaction
    description: Reacts to a Discord message with an emoji.
    call: PUT /channels/{channel_id}/messages/{message_id}/reactions/{emoji}/@me
    http: {body: none}

  - name: discord_list_messages
    description: Reads the messages of a Discord channel, newest first.
    call: GET /channels/{channel_id}/messages
    input:
      limit?: integer - Items on a page, up to 100
      before?: string - A message's id
    http:
      defaults: {limit: 100}
    paging: {by: last_item, arg: before, size: limit, items: []}
    output: [*message]

  - name: discord_list_new_messages
    description: Gives what people have newly written in a Discord channel since a time, oldest first.
    read_only: true
    input: {channel_id: *channel_id, since?: *since}
    output: {messages: [*message]}
    python: |
      start = datetime.fromisoformat(input.since) if input.since else datetime.now(timezone.utc) - timedelta(days=1)
      found, before, is_whole = [], str(2**63 - 1), False
      for page_number in range(200):
          page = discord_list_messages(channel_id=input.channel_id, before=before, _step={"pages": "one"})
          recent = [it for it in page if datetime.fromisoformat(it.timestamp) >= start]
          found = found + recent
          if not page or len(recent) < len(page):
              is_whole = True
              break
          before = page[-1].id
      if not is_whole:
          raise ValueError(f"The channel has more than {len(found)} messages since {start.isoformat()}.")
      # A workflow that answered its own posts would never end.
      return {"messages": [it for it in found[::-1] if not it["author"].get("bot")]}
    starts:
      - title: New message
        trigger: {type: poll, key: id, since: since}

  - name: discord_open_direct_chat
    description: Gives the channel in which your Discord bot can write to one person.
    call: POST /users/@me/channels
    input: {user_id: string}
    http:
      parameters: {user_id: {name: recipient_id}}
    output: {id: string - The channel's id}

  - name: discord_list_servers
    description: Lists the Discord servers, or guilds, that your bot is in.
    call: GET /users/@me/guilds
    input: {after?: string - A server's id}
    paging: {by: last_item, arg: after, items: []}
    output: [{id: string, name: string}]

  - name: discord_list_channels
    description: Lists all channels of a Discord server with their ids.
    call: GET /guilds/{server_id}/channels
    output:
      - {id: string, name: string, type: integer - 0 for a text channel, topic?: string|null}

  - name: discord_list_members
    description: Lists the members of a Discord server with their roles.
    call: GET /guilds/{server_id}/members
    input:
      limit?: integer - Items on a page, up to 1,000
      after?: string - A user's id
    http:
      defaults: {limit: 1000}
    paging: {by: last_item, arg: after, size: limit, items: [], key: [user, id]}
    output:
      - {user: *user, nick?: string|null, roles: [string], joined_at: string}

  - name: discord_list_roles
    description: Lists all roles of a Discord server with their ids.
    call: GET /guilds/{server_id}/roles
    output: [{id: string, name: string}]

  - name: discord_give_role
    description: Gives a role to a member of a Discord server.
    call: PUT /guilds/{server_id}/members/{user_id}/roles/{role_id}
    http: {body: none}

  - name: discord_remove_role
    description: Takes a role from a member of a Discord server.
    call: DELETE /guilds/{server_id}/members/{user_id}/roles/{role_id}
