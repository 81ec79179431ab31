title: Telegram
server: https://api.telegram.org
http:
  failure: {field: ok, equals: false, message: description}
sign_in:
  TELEGRAM_BOT_TOKEN:
    title: Telegram
    key_steps:
      - In Telegram, open https://t.me/BotFather and send /newbot.
      - Name the bot, and copy the token that you are given.
      - Send your bot a message, or add it to a group. A bot cannot start a chat.
whole_api:
  path: /bot{secret:TELEGRAM_BOT_TOKEN}

shapes:
  - &chat_id integer|string - A chat's id, which the bot's updates show, or a public channel's @name
  - &markup HTML|MarkdownV2 - Plain text unless you say
  - &user {id: integer, first_name: string, username?: string}
  - &chat {id: integer, type: string, title?: string, username?: string}
  - &message
    message_id: integer
    date: integer - In seconds since 1970
    chat: *chat
    from?: *user
    text?: string
    caption?: string
    document?: {file_id: string, file_name?: string, mime_type?: string}
    photo?: [{file_id: string, width: integer}, "One photo in several sizes, the largest last"]
  - &sent {result: *message}

tools:
  - name: telegram_send_message
    description: Sends a text message to a Telegram chat, as your bot.
    call: POST /bot{secret:TELEGRAM_BOT_TOKEN}/sendMessage
    input:
      chat_id: *chat_id
      text: string - Up to 4,096 characters
      parse_mode?: *markup
      disable_notification?: boolean
    output: *sent

  - name: telegram_send_document
    description: Sends a file to a Telegram chat.
    call: POST /bot{secret:TELEGRAM_BOT_TOKEN}/sendDocument
    input: {chat_id: *chat_id, document: file, caption?: string}
    http:
      body: multipart
      parameters: {document: {style: file}}
    output: *sent

  - name: telegram_send_photo
    description: Sends an image to a Telegram chat, where it shows as a photo.
    call: POST /bot{secret:TELEGRAM_BOT_TOKEN}/sendPhoto
    input: {chat_id: *chat_id, photo: file, caption?: string}
    http:
      body: multipart
      parameters: {photo: {style: file}}
    output: *sent

  - name: telegram_edit_message
    description: Changes the text of a message that your Telegram bot has sent.
    call: POST /bot{secret:TELEGRAM_BOT_TOKEN}/editMessageText
    input: {chat_id: *chat_id, message_id: integer, text: string, parse_mode?: *markup}
    output: *sent

  - name: telegram_delete_message
    description: Deletes a message in a Telegram chat.
    call: POST /bot{secret:TELEGRAM_BOT_TOKEN}/deleteMessage
    input: {chat_id: *chat_id, message_id: integer}
    output: {result: boolean}

  # It is not paged, since asking for a later page makes Telegram forget the earlier ones.
  - name: telegram_get_updates
    description: Reads up to 100 of the messages that your Telegram bot was sent in the last day, oldest first.
    call: GET /bot{secret:TELEGRAM_BOT_TOKEN}/getUpdates
    input:
      offset?: integer - The first `update_id` to give, or below 0 so many of the latest. Telegram then forgets all earlier ones
    output:
      result: [{update_id: integer, message?: *message, channel_post?: *message}]
    starts:
      - title: New message
        # Telegram gives no more than 100, so it is asked for the latest.
        trigger: {type: poll, every_ms: 10000, args: {offset: -100}, key: update_id}

  - name: telegram_get_chat
    description: Gives the name and kind of a Telegram chat.
    call: GET /bot{secret:TELEGRAM_BOT_TOKEN}/getChat
    input: {chat_id: *chat_id}
    output: {result: *chat}

  - name: telegram_get_my_bot
    description: Gives your Telegram bot's own name and id.
    call: GET /bot{secret:TELEGRAM_BOT_TOKEN}/getMe
    output: {result: *user}

  - name: telegram_locate_file
    description: Tells where a file can be downloaded.
    helper: true
    call: GET /bot{secret:TELEGRAM_BOT_TOKEN}/getFile
    input: {file_id: string}
    output:
      result: {file_path?: string}

  - name: telegram_get_bytes
    description: Gives the content of a file that has been located.
    helper: true
    call: GET /file/bot{secret:TELEGRAM_BOT_TOKEN}/{folder}/{name}
    input: {folder: string, name: string}
    http: {download: true, failure: null}
    output: file

  - name: telegram_download_file
    description: Downloads a document or photo that your Telegram bot was sent, of up to 20 MB.
    read_only: true
    input:
      file_id: string - From a message's `document` or `photo`
      filename?: string - What to call it
    output: named_file
    python: |
      located = telegram_locate_file(file_id=input.file_id)
      folder, _, name = (located.result.file_path or "").rpartition("/")
      if not name:
          raise ValueError("Telegram does not offer this file for download.")
      content = telegram_get_bytes(folder=folder, name=name)
      return {
          "base64": content.base64,
          "size": content.size,
          "content_type": content.content_type,
          "filename": input.filename or name,
      }
