title: Notion
server: https://api.notion.com
path: /v1
http:
  headers:
    Authorization: Bearer {secret:NOTION_TOKEN}
    Notion-Version: "2025-09-03"
sign_in:
  NOTION_TOKEN:
    title: Notion
    key_steps:
      - At https://www.notion.so/profile/integrations, create an internal integration for your workspace.
      - Copy its secret, which starts with ntn_.
      - In the menu of each page or database that it should see, add the integration under Connections.
whole_api: {optional: [Notion-Version]}

in_paths:
  page_id: &page_id string - The 32 letters and digits that end the page's address
  database_id: &database_id string - The 32 letters and digits before `?v=` in the database's address
  data_source_id: string

shapes:
  - &markdown_version {headers: {Notion-Version: "2026-03-11"}}
  - &paging {by: cursor, arg: start_cursor, size: page_size, items: results, next: next_cursor}
  - &page {id: string, url?: string, properties?: object, last_edited_time?: string}
  - &made {id: string, url: string}
  - &values object - Plain values by column, such as text, a number, a date, an option's name or a list of them
  - &filter 'object - In Notion''s own form, such as {"property": "Done", "checkbox": {"equals": false}}'
  - &sorts [{property: string, direction: ascending|descending}]
  - &since string - A time, such as 2025-01-31T00:00:00Z. A day ago unless you say

tools:
  - name: notion_search
    description: Finds Notion pages and databases by words in their titles.
    call: POST /search
    read_only: true
    input:
      query?: string - All that the integration can see, unless you say
      page_size?: integer
      start_cursor?: string
    paging: *paging
    output:
      results:
        - object: string - `page`, or `data_source` for a database, whose own id is in `parent`
          id: string
          url?: string
          parent?: {database_id?: string}
          properties?: object
      next_cursor?: string|null

  - name: notion_read_page
    description: Reads the content of a Notion page as Markdown.
    call: GET /pages/{page_id}/markdown
    http: *markdown_version
    output:
      markdown: string
      truncated?: boolean - Whether the page was too long to be given whole

  - name: notion_edit_markdown
    description: Inserts Markdown in a page.
    helper: true
    call: PATCH /pages/{page_id}/markdown
    input:
      insert_content: {content: string}
    http:
      <<: *markdown_version
      fixed: {type: insert_content}
    output: {id?: string}

  - name: notion_append_to_page
    description: Adds text, written in Markdown, at the end of a Notion page.
    input: {page_id: *page_id, markdown: string}
    output: {id: string}
    python: |
      notion_edit_markdown(page_id=input.page_id, insert_content={"content": input.markdown})
      return {"id": input.page_id}

  - name: notion_post_page
    description: Creates a page from properties in Notion's own form.
    helper: true
    call: POST /pages
    input: {parent: object, properties: object}
    output: *page

  - name: notion_create_page
    description: Creates a Notion page inside another page, with a title and any text.
    input:
      parent_page_id: *page_id
      title: string
      markdown?: string - Its content
    output: *made
    python: |
      title = {"title": [{"text": {"content": input.title}}]}
      page = notion_post_page(parent={"page_id": input.parent_page_id}, properties={"title": title})
      if input.markdown:
          notion_edit_markdown(page_id=page.id, insert_content={"content": input.markdown})
      return {"id": page.id, "url": page.url or ""}

  - name: notion_get_database
    description: Gives the data sources of a database.
    helper: true
    call: GET /databases/{database_id}
    output:
      data_sources: [{id: string, name?: string}]

  - name: notion_find_source
    description: Gives the one data source of a database.
    helper: true
    read_only: true
    input: {database_id: string}
    output: {id: string}
    python: |
      database = notion_get_database(database_id=input.database_id)
      if len(database.data_sources) != 1:
          raise ValueError(f"This database has {len(database.data_sources)} data sources, and this tool needs it to have one.")
      return {"id": database.data_sources[0].id}

  - name: notion_get_source
    description: Gives the columns of a data source.
    helper: true
    call: GET /data_sources/{data_source_id}
    output: {properties: object}

  - name: notion_query_source
    description: Lists the pages of a data source, with properties in Notion's own form.
    helper: true
    call: POST /data_sources/{data_source_id}/query
    read_only: true
    input: {filter?: object, sorts?: *sorts, page_size?: integer, start_cursor?: string}
    paging: *paging
    output: {results: [*page], next_cursor?: string|null}

  - name: notion_read_rows
    description: Reads the rows of a Notion database, with plain values by column.
    read_only: true
    input: {database_id: *database_id, filter?: *filter, sorts?: *sorts}
    output: &rows
      rows: [{id: string - That of its page, url: string, fields: *values}]
    python: |
      def named(item):
          if not isinstance(item, dict):
              return item
          if "start" in item:
              return item["start"] + ("/" + item["end"] if item.get("end") else "")
          return item.get("name") or item.get("id") or item

      def plain(field):
          kind = field["type"]
          held = field[kind]
          if kind in ("formula", "rollup"):
              held = held[held["type"]]
          if kind in ("title", "rich_text"):
              return "".join(piece["plain_text"] for piece in held)
          return [named(item) for item in held] if isinstance(held, list) else named(held)

      source = notion_find_source(database_id=input.database_id)
      found = notion_query_source(data_source_id=source.id, filter=input.filter or None, sorts=input.sorts)
      return {"rows": [
          {"id": page.id, "url": page.url or "", "fields": {name: plain(it) for name, it in (page.properties or {}).items()}}
          for page in found.results
      ]}

  - name: notion_list_new_rows
    description: Gives what is new in a Notion database since a time.
    read_only: true
    input: {database_id: *database_id, since?: *since}
    output: *rows
    python: |
      start = datetime.fromisoformat(input.since) if input.since else datetime.now(timezone.utc) - timedelta(days=1)
      recent = {"timestamp": "created_time", "created_time": {"on_or_after": start.isoformat(timespec="seconds")}}
      found = notion_read_rows(database_id=input.database_id, filter=recent)
      return {"rows": found.rows}
    starts:
      - title: New row
        trigger: {type: poll, key: id, since: since}

  - name: notion_write_properties
    description: Turns plain values into properties in Notion's own form, by the types of the columns.
    helper: true
    read_only: true
    input: {fields: object, columns: object}
    output: {properties: object}
    python: |
      def written(name, kind, value):
          items = value if isinstance(value, list) else [] if value in (None, "") else [value]
          if kind in ("title", "rich_text"):
              text = "" if value is None else str(value)
              # Notion takes 2,000 UTF-16 units in one piece.
              return [{"text": {"content": text[at:at + 1000]}} for at in range(0, len(text), 1000)]
          if kind == "multi_select":
              return [{"name": str(item)} for item in items]
          if kind in ("relation", "people"):
              return [{"id": item} for item in items]
          if kind not in ("select", "status", "date", "number", "checkbox", "url", "email", "phone_number"):
              raise ValueError(f"The column {name!r} is of the type {kind}, which cannot be set. Nothing was written.")
          if not items:
              return False if kind == "checkbox" else None
          if kind == "date":
              return dict(zip(["start", "end"], value.split("/")))
          return {"name": str(value)} if kind in ("select", "status") else value

      unknown = [name for name in input.fields if name not in input.columns]
      if unknown:
          raise ValueError(f"The database has no column {unknown}. Its columns are {list(input.columns)}. Nothing was written.")
      kinds = {name: input.columns[name]["type"] for name in input.fields}
      return {"properties": {name: {kind: written(name, kind, input.fields[name])} for name, kind in kinds.items()}}

  - name: notion_add_row
    description: Adds a row to a Notion database, from plain values by column.
    input: {database_id: *database_id, fields: *values}
    output: *made
    python: |
      source = notion_find_source(database_id=input.database_id)
      table = notion_get_source(data_source_id=source.id)
      typed = notion_write_properties(fields=input.fields, columns=table.properties)
      page = notion_post_page(parent={"database_id": input.database_id}, properties=typed.properties)
      return {"id": page.id, "url": page.url or ""}

  - name: notion_get_page
    description: Gives a page's properties in Notion's own form.
    helper: true
    call: GET /pages/{page_id}
    output: *page

  - name: notion_patch_page
    description: Sets a page's properties in Notion's own form.
    helper: true
    call: PATCH /pages/{page_id}
    input: {properties: object}
    output: *page

  - name: notion_update_row
    description: Changes some columns of one row in a Notion database.
    input: {page_id: *page_id, fields: *values}
    output: *made
    python: |
      before = notion_get_page(page_id=input.page_id)
      typed = notion_write_properties(fields=input.fields, columns=before.properties or {})
      page = notion_patch_page(page_id=input.page_id, properties=typed.properties)
      return {"id": page.id, "url": page.url or ""}

  - name: notion_trash_page
    description: Moves a Notion page or row to the bin.
    call: PATCH /pages/{page_id}
    http:
      fixed: {in_trash: true}
    output: *page

  - name: notion_list_users
    description: Lists the people and bots of a Notion workspace.
    call: GET /users
    input: {page_size?: integer, start_cursor?: string}
    paging: *paging
    output:
      results: [{id: string, name?: string|null, person?: {email?: string}}]
      next_cursor?: string|null
