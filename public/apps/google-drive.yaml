title: Google Drive
server: https://www.googleapis.com
http:
  headers:
    Authorization: Bearer {secret:GOOGLE}
  fixed: {supportsAllDrives: true, fields: "id,name,mimeType,size,modifiedTime,parents,webViewLink"}
  parameters: {supportsAllDrives: {in: query}, fields: {in: query}}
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
    test_url: "{server}/drive/v3/about?fields=user"

in_paths:
  file_id: &file_id string - From a search, or what follows /d/ in the file's address

shapes:
  - &look [https://www.googleapis.com/auth/drive.metadata.readonly]
  - &read [https://www.googleapis.com/auth/drive.readonly]
  # The narrower drive.file sees only what this client has made, and so no folder of yours.
  - &write [https://www.googleapis.com/auth/drive]
  - &about
    id: string
    name: string
    mimeType: string
    size?: string - In bytes
    createdTime?: string
    modifiedTime?: string
    parents?: string[] - The id of its folder
    webViewLink?: string
  - &since string - A time, such as 2025-01-31T00:00:00Z. A day ago unless you say

tools:
  - name: drive_query_files
    description: Lists the files that match a query in Drive's own language.
    helper: true
    call: GET /drive/v3/files
    scopes: *look
    input: {q?: string, pageSize?: integer, pageToken?: string}
    http:
      defaults: {pageSize: 1000}
      fixed:
        includeItemsFromAllDrives: true
        fields: nextPageToken,files(id,name,mimeType,size,createdTime,modifiedTime,parents,webViewLink)
    paging: {by: cursor, arg: pageToken, size: pageSize, items: files, next: nextPageToken}
    output: {files: [*about], nextPageToken?: string}

  - name: drive_find_files
    description: Lists or searches files and folders in Google Drive, by name, folder, type or time.
    read_only: true
    input:
      name?: string - The name, or the start of a word in it
      folder_id?: string - Only those directly in this folder. `root` is My Drive
      mime_type?: string - Such as application/pdf, or application/vnd.google-apps.folder
      modified_after?: string - A time, such as 2025-01-31T00:00:00Z
    output: {files: [*about]}
    python: |
      def quoted(text):
          return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

      wishes = [
          ("name contains {}", input.name),
          ("{} in parents", input.folder_id),
          ("mimeType = {}", input.mime_type),
          ("modifiedTime > {}", input.modified_after),
      ]
      terms = [term.format(quoted(value)) for term, value in wishes if value is not None]
      found = drive_query_files(q=" and ".join(terms + ["trashed = false"]))
      return {"files": found.files}

  - name: drive_list_new_files
    description: Gives what is new in Google Drive since a time, oldest first.
    read_only: true
    input:
      folder_id?: string - Only those directly in this folder. `root` is My Drive
      since?: *since
    output: {files: [*about]}
    python: |
      start = datetime.fromisoformat(input.since) if input.since else datetime.now(timezone.utc) - timedelta(days=1)
      terms = [f"createdTime > '{start.isoformat(timespec='seconds')}'", "mimeType != 'application/vnd.google-apps.folder'", "trashed = false"]
      folder = (input.folder_id or "").replace("\\", "\\\\").replace("'", "\\'")
      found = drive_query_files(q=" and ".join(terms + ([f"'{folder}' in parents"] if folder else [])))
      return {"files": sorted(found.files, key=lambda it: it.createdTime or "")}
    starts:
      - title: New file
        trigger: {type: poll, key: id, since: since}

  - name: drive_get_details
    description: Gives the name, type, size and link of a file in Google Drive.
    call: GET /drive/v3/files/{file_id}
    scopes: *look
    output: *about

  - name: drive_get_bytes
    description: Gives the content of a file that is stored as it was uploaded.
    helper: true
    call: GET /drive/v3/files/{file_id}?alt=media
    scopes: *read
    http:
      fixed: {fields: null}
      download: true
    output: file

  - name: drive_export_bytes
    description: Gives one of Google's own documents in another format.
    helper: true
    call: GET /drive/v3/files/{file_id}/export
    scopes: *read
    input: {mimeType: string}
    http: {fixed: null, parameters: null, download: true}
    output: file

  - name: drive_download_file
    description: Downloads a file from Google Drive. Google's own sheets come as Excel workbooks, and its documents as PDF.
    read_only: true
    input:
      file_id: *file_id
      export_as?: pdf|xlsx|csv|docx|txt|pptx - Another format for one of Google's own
    output: named_file
    python: |
      office = "application/vnd.openxmlformats-officedocument."
      types = {
          "pdf": "application/pdf", "csv": "text/csv", "txt": "text/plain", "xlsx": office + "spreadsheetml.sheet",
          "docx": office + "wordprocessingml.document", "pptx": office + "presentationml.presentation",
      }
      about = drive_get_details(file_id=input.file_id)
      if about.mimeType == "application/vnd.google-apps.folder":
          raise ValueError(f"{about.name} is a folder. Find its files, and download each.")
      is_googles = about.mimeType.startswith("application/vnd.google-apps.")
      ending = input.export_as or ("xlsx" if about.mimeType.endswith(".spreadsheet") else "pdf")
      if input.export_as and not is_googles and about.mimeType != types[ending]:
          raise ValueError(f"{about.name} is {about.mimeType}, and Drive converts only Google's own documents.")
      if is_googles:
          content = drive_export_bytes(file_id=input.file_id, mimeType=types[ending])
      else:
          content = drive_get_bytes(file_id=input.file_id)
      return {
          "base64": content.base64,
          "size": content.size,
          "content_type": content.content_type,
          "filename": f"{about.name}.{ending}" if is_googles else about.name,
      }

  - name: drive_upload_parts
    description: Creates a file from a multipart/related body of its details and its content.
    helper: true
    call: POST /upload/drive/v3/files?uploadType=multipart
    scopes: *write
    input: {parts: file}
    http: {body: raw, body_argument: parts}
    output: *about

  - name: drive_upload_file
    description: Uploads a file to Google Drive, as a new one.
    input:
      file: file
      name?: string - The file's own name unless you say
      folder_id?: string - My Drive unless you say
    output: {id: string, name: string, webViewLink: string}
    python: |
      def related(details, kind, encoded):
          pieces = [("application/json; charset=UTF-8", json.dumps(details).encode()), (kind, base64.b64decode(encoded))]
          boundary = "planwire-part"
          while any(boundary.encode() in content for _, content in pieces):
              boundary += str(len(boundary))
          body = b"".join(f"--{boundary}\r\nContent-Type: {it}\r\n\r\n".encode() + content + b"\r\n" for it, content in pieces)
          body += f"--{boundary}--".encode()
          return {"base64": base64.b64encode(body).decode(), "content_type": f"multipart/related; boundary={boundary}"}

      name = input.name or input.file.filename
      kind = input.file.content_type or "application/octet-stream"
      if not name:
          raise ValueError("The file has no name of its own, so give `name`.")
      if not kind.isprintable():
          raise ValueError("The file's `content_type` should look like image/png.")
      details = {"name": name, "parents": [input.folder_id]} if input.folder_id else {"name": name}
      made = drive_upload_parts(parts=related(details, kind, input.file.base64))
      return {"id": made.id, "name": made.name, "webViewLink": made.webViewLink or ""}

  - name: drive_create_folder
    description: Creates a folder in Google Drive.
    call: POST /drive/v3/files
    scopes: *write
    input:
      name: string
      parents?: string[] - The id of the one folder that it goes in
    http:
      fixed: {mimeType: application/vnd.google-apps.folder}
    output: *about

  - name: drive_copy_file
    description: Copies a file in Google Drive.
    call: POST /drive/v3/files/{file_id}/copy
    scopes: *write
    input:
      name?: string
      parents?: string[] - The id of the one folder that the copy goes in
    output: *about

  - name: drive_move_file
    description: Moves a file in Google Drive to another folder, or renames it.
    call: PATCH /drive/v3/files/{file_id}
    scopes: *write
    input:
      name?: string - Its new name
      to_folder_id?: string
      from_folder_id?: string - The folder that it is in now, which a move needs
    http:
      parameters: {to_folder_id: {in: query, name: addParents}, from_folder_id: {in: query, name: removeParents}}
    output: *about

  - name: drive_share_file
    description: Shares a file or folder in Google Drive with a person, who is told by email.
    call: POST /drive/v3/files/{file_id}/permissions
    scopes: *write
    input:
      email: string
      role: reader|commenter|writer
    http:
      fixed: {type: user, fields: null}
      parameters: {email: {name: emailAddress}}
    output: {id: string, role?: string}

  - name: drive_trash_file
    description: Moves a file or folder to Google Drive's bin.
    call: PATCH /drive/v3/files/{file_id}
    scopes: *write
    http:
      fixed: {trashed: true}
    output: *about
