title: Gmail
server: https://gmail.googleapis.com
path: /gmail/v1
http:
  headers:
    Authorization: Bearer {secret:GOOGLE}
sign_in:
  GOOGLE:
    title: Google
    client_steps:
      - In a project at https://console.cloud.google.com/apis/library, enable the API of each Google app that you use.
      - Fill in the consent screen at https://console.cloud.google.com/auth, and add yourself as a test user.
      - Create a client at https://console.cloud.google.com/auth/clients. For the page, choose Web application and give Planwire's redirect address. For a terminal, choose Desktop app.
      - Copy the client ID and the client secret.
    authorize_url: https://accounts.google.com/o/oauth2/v2/auth
    token_url: https://oauth2.googleapis.com/token
    # Without both, Google gives no refresh token.
    parameters: {access_type: offline, prompt: consent}

in_paths:
  message_id: &message_id string - From a search of the mailbox
  attachment_id: string - From reading the message

shapes:
  - &read [https://www.googleapis.com/auth/gmail.readonly]
  - &modify [https://www.googleapis.com/auth/gmail.modify]
  - &message {id: string, threadId?: string, labelIds?: [string]}
  - &addresses {$: {type: [string, array], items: {type: string}, description: One address or a list of them}}
  - &fields
    to: *addresses
    subject: string
    text?: string - The body as plain text
    html?: string - The body as HTML
    cc?: *addresses
    bcc?: *addresses
    attachments?: file[]
  - &since string - A time, such as 2025-01-31T00:00:00Z. A day ago unless you say

tools:
  - name: gmail_send_raw
    description: Sends a message that is already composed and encoded.
    helper: true
    call: POST /users/me/messages/send
    scopes: [https://www.googleapis.com/auth/gmail.send]
    input: {raw: string - The whole message in Base64 for URLs}
    output: *message

  - name: gmail_send_message
    description: Sends an email from your Gmail account, with any attachments.
    input: *fields
    output: {id: string}
    python: |
      mail = compose_mail(
          to=input.to, subject=input.subject, text=input.text, html=input.html,
          cc=input.cc, bcc=input.bcc, attachments=input.attachments,
      )
      sent = gmail_send_raw(raw=mail.base64.replace("+", "-").replace("/", "_"))
      return {"id": sent.id}

  - name: gmail_save_raw
    description: Saves as a draft a message that is already composed and encoded.
    helper: true
    call: POST /users/me/drafts
    scopes: [https://www.googleapis.com/auth/gmail.compose]
    input:
      message: {raw: string}
    output: {id: string}

  - name: gmail_create_draft
    description: Saves an email among your Gmail drafts, for you to look over.
    input: *fields
    output: {id: string}
    python: |
      mail = compose_mail(
          to=input.to, subject=input.subject, text=input.text, html=input.html,
          cc=input.cc, bcc=input.bcc, attachments=input.attachments,
      )
      draft = gmail_save_raw(message={"raw": mail.base64.replace("+", "-").replace("/", "_")})
      return {"id": draft.id}

  - name: gmail_search_messages
    description: Finds emails in Gmail, newest first. It gives only their ids, by which each can be read.
    call: GET /users/me/messages
    scopes: *read
    input:
      query?: string - As in Gmail's search box, such as `is:unread from:ada@example.com newer_than:7d`
      maxResults?: integer - Items on a page, up to 500
      pageToken?: string
    http:
      parameters: {query: {name: q}}
    paging: {by: cursor, arg: pageToken, size: maxResults, items: messages, next: nextPageToken}
    output:
      messages?: [{id: string, threadId: string}, Absent if nothing is found]
      nextPageToken?: string

  - name: gmail_get_parts
    description: Gives a message as the tree of its MIME parts.
    helper: true
    call: GET /users/me/messages/{message_id}
    scopes: *read
    output: {id: string, threadId?: string, labelIds?: [string], snippet?: string, payload?: object}

  - name: gmail_read_message
    description: Reads one email in Gmail, and gives its sender, subject, text and the names of its attachments.
    read_only: true
    input: {message_id: *message_id}
    output: &mail
      id: string
      thread_id: string
      labels: string[] - Their ids
      sender: string
      to: string
      cc: string
      subject: string
      date: string
      text: string - Empty if it has only HTML
      html: string
      attachments: [{attachment_id: string, filename: string, content_type: string, size: integer}]
    python: |
      def parts_of(payload):
          found, waiting = [], [payload]
          while waiting:
              part = waiting.pop(0)
              found.append(part)
              waiting = part.get("parts", []) + waiting
          return found

      def decoded(data):
          raw = base64.urlsafe_b64decode(data + "=" * (-len(data) % 4))
          try:
              return raw.decode("utf-8")
          except UnicodeDecodeError:
              return raw.decode("latin-1")

      def body_of(parts, kind):
          own = [it for it in parts if it.get("mimeType") == kind and not it.get("filename")]
          return "\n".join(decoded(it.get("body", {}).get("data", "")) for it in own)

      message = gmail_get_parts(message_id=input.message_id)
      parts = parts_of(message.payload or {})
      headers = {it["name"].lower(): it["value"] for it in parts[0].get("headers", [])}
      attachments = [
          {
              "attachment_id": it["body"]["attachmentId"],
              "filename": it.get("filename", ""),
              "content_type": it.get("mimeType", "application/octet-stream"),
              "size": it["body"].get("size", 0),
          }
          for it in parts
          if "attachmentId" in it.get("body", {})
      ]
      return {
          "id": message.id,
          "thread_id": message.threadId or "",
          "labels": message.labelIds or [],
          "sender": headers.get("from", ""),
          "to": headers.get("to", ""),
          "cc": headers.get("cc", ""),
          "subject": headers.get("subject", ""),
          "date": headers.get("date", ""),
          "text": body_of(parts, "text/plain"),
          "html": body_of(parts, "text/html"),
          "attachments": attachments,
      }

  - name: gmail_list_new_messages
    description: Gives what has newly arrived in Gmail since a time, oldest first, each with its content.
    read_only: true
    input:
      query?: string - As in Gmail's search box, such as `from:ada@example.com has:attachment`. The inbox unless you say
      since?: *since
    output: {messages: [*mail]}
    python: |
      start = datetime.fromisoformat(input.since) if input.since else datetime.now(timezone.utc) - timedelta(days=1)
      found = gmail_search_messages(query=f"({input.query or 'in:inbox'}) after:{int(start.timestamp())}")
      ids = [it["id"] for it in found.messages or []][::-1]
      messages = [gmail_read_message(message_id=it) for it in ids]
      return {"messages": messages}
    starts:
      - title: New mail
        trigger: {type: poll, key: id, since: since}

  - name: gmail_get_part_data
    description: Gives one part of a message in Base64 for URLs.
    helper: true
    call: GET /users/me/messages/{message_id}/attachments/{attachment_id}
    scopes: *read
    output: {data?: string}

  - name: gmail_download_attachment
    description: Downloads an attachment of an email in Gmail, as a file.
    read_only: true
    input:
      message_id: *message_id
      attachment:
        attachment_id: string
        filename: string
        content_type: string
        $: {description: One of the `attachments` that reading the message gives, additionalProperties: true}
    output: named_file
    python: |
      about = input.attachment
      part = gmail_get_part_data(message_id=input.message_id, attachment_id=about.attachment_id)
      data = (part.data or "").rstrip("=").replace("-", "+").replace("_", "/")
      return {
          "base64": data + "=" * (-len(data) % 4),
          "size": len(data) * 3 // 4,
          "content_type": about.content_type,
          "filename": about.filename,
      }

  - name: gmail_list_labels
    description: Lists your Gmail labels with their ids.
    call: GET /users/me/labels
    scopes: [https://www.googleapis.com/auth/gmail.labels]
    output:
      labels: [{id: string, name: string}]

  - name: gmail_change_labels
    description: Labels an email in Gmail. Removing UNREAD marks it as read, and removing INBOX archives it.
    call: POST /users/me/messages/{message_id}/modify
    scopes: *modify
    input:
      add?: string[] - Ids of labels, such as STARRED
      remove?: string[] - Ids of labels
    http:
      parameters: {add: {name: addLabelIds}, remove: {name: removeLabelIds}}
    output: *message

  - name: gmail_trash_message
    description: Moves an email to Gmail's bin.
    call: POST /users/me/messages/{message_id}/trash
    scopes: *modify
    http: {body: none}
    output: *message
