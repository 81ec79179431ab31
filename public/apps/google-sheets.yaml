title: Google Sheets
server: https://sheets.googleapis.com
path: /v4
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
  spreadsheet_id: &spreadsheet_id string - What follows /d/ in the spreadsheet's address
  range: string - Such as `Sheet1!A1:C10`. Put a sheet's name in single quotes if it has spaces

shapes:
  - &read [https://www.googleapis.com/auth/spreadsheets.readonly]
  - &write [https://www.googleapis.com/auth/spreadsheets]
  - &spreadsheet string - The spreadsheet's id, or its whole address
  - &sheet string - The name on the sheet's tab. Unless you say, the one that the address links to, or else the first
  - &header_row integer - The number of the row with the columns' names. It is looked for unless you say
  - &cells [[any], A list of cells for each row]
  - &written {updatedRange?: string, updatedRows?: integer, updatedCells?: integer}
  - &about
    spreadsheetId: string
    spreadsheetUrl: string
    properties: {title: string}
    sheets: [{properties: {sheetId: integer, title: string}}]

tools:
  - name: sheets_get_cells
    description: Gives the cells of a range such as A1:C10 in Google Sheets, by position and with no header.
    call: GET /spreadsheets/{spreadsheet_id}/values/{range}
    scopes: *read
    input:
      render?: UNFORMATTED_VALUE|FORMATTED_VALUE|FORMULA - Numbers stay numbers unless you say
    http:
      parameters: {render: {name: valueRenderOption}}
      defaults: {render: UNFORMATTED_VALUE}
      fixed: {dateTimeRenderOption: FORMATTED_STRING}
    output: {range?: string, values?: *cells}

  - name: sheets_set_cells
    description: Overwrites the cells of a range such as A1:C10 in Google Sheets. Text stays text, and is no formula.
    call: PUT /spreadsheets/{spreadsheet_id}/values/{range}?valueInputOption=RAW
    scopes: *write
    input: {values: *cells}
    output: *written

  - name: sheets_append_cells
    description: Inserts lists of cells below the table that is in a range.
    helper: true
    call: POST /spreadsheets/{spreadsheet_id}/values/{range}:append?valueInputOption=RAW&insertDataOption=INSERT_ROWS
    scopes: *write
    input: {values: *cells}
    output: {updates?: *written}

  - name: sheets_list_sheets
    description: Gives a Google spreadsheet's title and the names of its sheets.
    call: GET /spreadsheets/{spreadsheet_id}
    scopes: *read
    http:
      fixed: {fields: "spreadsheetId,spreadsheetUrl,properties.title,sheets.properties"}
    output: *about

  - name: sheets_read_rows
    description: Reads a sheet of Google Sheets as rows, each an object by the names in the header.
    read_only: true
    input:
      spreadsheet: *spreadsheet
      sheet?: *sheet
      header_row?: *header_row
    output:
      rows: object[] - Empty rows are left out, and an empty cell is ""
      row_numbers: integer[] - Where each of `rows` is in the sheet
      columns: string[] - A repeated name gets a number, and a column with no name its letter
      header_row: integer
      first_column: string - Its letter
      spreadsheet_id: string
      sheet: string - The name on its tab, or "" if none was named or linked to
    python: |
      def letter(index):
          name = ""
          while index >= 0:
              name, index = chr(65 + index % 26) + name, index // 26 - 1
          return name

      def filled(row):
          return [cell for cell in row if cell is not None and str(cell).strip() != ""]

      def is_value(cell):
          """Whether it is unlike a column's name: a number, a date or an address."""
          if not isinstance(cell, str) or "@" in cell or "://" in cell:
              return True
          return any(it.isdigit() for it in cell) and not any(it.isalpha() for it in cell)

      def usual_columns(rows):
          return {at for at in {at for row in rows for at in row} if 2 * sum(at in row for row in rows) > len(rows)}

      def may_be_names(row, below):
          values = [str(cell) for cell in row.values() if is_value(cell)]
          # A cross table may have values for names. Its corner is empty, or they count up as years do.
          counts_up = len(values) > 1 and values[0].isdecimal() and values == [str(int(values[0]) + step) for step in range(len(values))]
          return not values or counts_up or min(row) - 1 in usual_columns(below)

      def headers_of(grid):
          """The index of the header, or of each row that may be it."""
          used = [index for index, row in enumerate(grid) if filled(row)][:30]
          rows = [{at: cell for at, cell in enumerate(grid[index]) if filled([cell])} for index in used]
          found = [0]
          for place in range(1, min(len(rows), 12)):
              row, above, below = rows[place], rows[:place], rows[place + 1:]
              if not may_be_names(row, below):
                  continue
              best, usual = rows[found[-1]], usual_columns(below)
              corner = {min(best) - 1} if len(best) > 1 else set()
              new = set(row) - {at for it in above for at in it} - corner
              width, widest = len(set(row) | usual), max(len(it) for it in above)
              # Words over a column that has only values from there on.
              heads_values = not any(is_value(cell) for cell in row.values()) and any(
                  all(is_value(it[at]) for it in below if at in it) and not any(is_value(it.get(at, "")) for it in rows[found[-1] + 1:place])
                  for at in usual & set(row)
              )
              is_far_wider = bool(new) and 2 * widest <= width
              is_set_apart = used[place] - 1 not in used or (widest == 1 and width > 2)
              is_under_a_table = sum(any(is_value(cell) for cell in it.values()) for it in above) > 1
              if not is_under_a_table and ((heads_values and new & usual) or (is_far_wider and is_set_apart)):
                  found = [place]
              elif heads_values or is_far_wider or (new & usual and widest <= 2):
                  found.append(place)
          # A row that leaves half of the columns with no name may be a title, whatever is under it.
          if rows and len(found) == 1:
              named, usual = set(rows[found[0]]), usual_columns(rows[found[0] + 1:])
              if usual - named and 2 * len(named) <= len(usual | named) and usual - named != {min(named) - 1}:
                  found.append(found[0] + 1)
          return [used[place] for place in found] if used else [0]

      def names_of(header, first, width):
          given = [str(cell).strip() for cell in header] + [""] * width
          names = []
          for index in range(first, width):
              stem = given[index] or letter(index)
              name, number = stem, 1
              while name in names or (name != given[index] and name in given):
                  number += 1
                  name = f"{stem}_{number}"
              names.append(name)
          return names

      spreadsheet_id = input.spreadsheet.strip().split("/d/")[-1].split("/")[0].split("?")[0].split("#")[0]
      gid = input.spreadsheet.strip().split("gid=")[-1].split("&")[0].split("#")[0] if "gid=" in input.spreadsheet else ""
      sheet = input.sheet or ""
      if gid and not sheet:
          about = sheets_list_sheets(spreadsheet_id=spreadsheet_id)
          titles = {str(it["properties"].get("sheetId", 0)): it["properties"]["title"] for it in about.sheets}
          if gid not in titles:
              raise ValueError(f"The address has gid={gid}, but no sheet has that id. Give one of {list(titles.values())} as `sheet`.")
          sheet = titles[gid]
      whole = "'" + sheet.replace("'", "''") + "'" if sheet else "A:ZZZ"
      cells = sheets_get_cells(spreadsheet_id=spreadsheet_id, range=whole)
      grid = cells.values or []
      headers = headers_of(grid) if input.header_row is None else [input.header_row - 1]
      if len(headers) > 1:
          choices = " or ".join(f"row {index + 1} {filled(grid[index])[:3]}" for index in headers)
          raise ValueError(f"The header may be {choices}. Give its number as `header_row`.")
      top = headers[0]
      if input.header_row is not None and not (0 <= top < len(grid) and filled(grid[top])):
          raise ValueError(f"Row {top + 1} is empty, so it cannot be the header.")
      table = [(index + 1, row) for index, row in enumerate(grid) if index >= top and filled(row)]
      width = max([len(row) for _, row in table], default=0)
      first = min([row.index(filled(row)[0]) for _, row in table], default=0)
      columns = names_of(table[0][1], first, width) if table else []
      return {
          "rows": [dict(zip(columns, row[first:] + [""] * width)) for _, row in table[1:]],
          "row_numbers": [number for number, _ in table[1:]],
          "columns": columns,
          "header_row": top + 1,
          "first_column": letter(first),
          "spreadsheet_id": spreadsheet_id,
          "sheet": sheet,
      }

  - name: sheets_identify_rows
    description: Gives each row of Google Sheets a key that outlasts sorting and edits, to tell which are new.
    read_only: true
    input:
      spreadsheet: *spreadsheet
      sheet?: *sheet
      header_row?: *header_row
      key_columns?: string[] - The columns that tell one row from another, and that do not change. The first unless you say
    output:
      rows:
        - key: string - Empty while those columns are
          row_number: integer
          fields: object - Values by column
    python: |
      def keyed(table, columns):
          unknown = [name for name in columns if name not in table["columns"]]
          if unknown and table["columns"]:
              raise ValueError(f"The sheet has no column {unknown}. Its columns are {table['columns']}.")
          rows, counts = [], {}
          for number, row in zip(table["row_numbers"], table["rows"]):
              cells = [str(row[name]).strip() for name in columns]
              name = json.dumps(cells, ensure_ascii=False)
              # Rows that agree in those columns are told apart by their order.
              counts[name] = counts.get(name, 0) + 1
              rows.append({"key": f"{name} {counts[name]}" if any(cells) else "", "row_number": number, "fields": row})
          return rows

      table = sheets_read_rows(spreadsheet=input.spreadsheet, sheet=input.sheet, header_row=input.header_row)
      return {"rows": keyed(table, input.key_columns or table.columns[:1])}
    starts:
      - title: New row
        trigger: {type: poll, key: key}

  - name: sheets_place_rows
    description: Turns objects into lists of cells, in the order of a sheet's columns.
    helper: true
    read_only: true
    input:
      rows: object[]
      columns: string[]
    output: {values: *cells}
    python: |
      def cell(row, name):
          # The API leaves a cell as it is for null.
          if name not in row:
              return None
          if isinstance(row[name], (dict, list)):
              return json.dumps(row[name], ensure_ascii=False)
          return "" if row[name] is None else row[name]

      unknown = list({name: 1 for row in input.rows for name in row if name not in input.columns})
      if unknown:
          raise ValueError(f"The sheet has no column {unknown}. Its columns are {input.columns}. Nothing was written.")
      return {"values": [[cell(row, name) for name in input.columns] for row in input.rows]}

  - name: sheets_append_rows
    description: Appends rows to a sheet of Google Sheets, each an object whose keys are names in the header.
    input:
      spreadsheet: *spreadsheet
      rows: object[] - Text stays text. A key that is no column is an error, but an empty sheet gets the keys as its header
      sheet?: *sheet
      header_row?: *header_row
    output: {appended: integer - How many rows}
    python: |
      table = sheets_read_rows(spreadsheet=input.spreadsheet, sheet=input.sheet, header_row=input.header_row)
      columns = table.columns or list({name: 1 for row in input.rows for name in row})
      placed = sheets_place_rows(rows=input.rows, columns=columns)
      values = ([] if table.columns else [columns]) + [["" if it is None else it for it in row] for row in placed.values]
      tab = "'" + table.sheet.replace("'", "''") + "'!" if table.sheet else ""
      # A range of one column keeps the new rows from starting further right.
      below = f"{tab}{table.first_column}{table.header_row}:{table.first_column}"
      if input.rows:
          sheets_append_cells(spreadsheet_id=table.spreadsheet_id, range=below, values=values)
      return {"appended": len(input.rows)}

  - name: sheets_update_row
    description: Changes some columns of one row in Google Sheets, by the names in the header.
    input:
      spreadsheet: *spreadsheet
      row_number: integer - One of the `row_numbers` that reading the rows gives
      changes: object - The new values by column. Text stays text
      sheet?: *sheet
      header_row?: *header_row
    output: {row_number: integer}
    python: |
      table = sheets_read_rows(spreadsheet=input.spreadsheet, sheet=input.sheet, header_row=input.header_row)
      if input.row_number <= table.header_row:
          raise ValueError(f"Row {input.row_number} is not below the header, which is row {table.header_row}.")
      placed = sheets_place_rows(rows=[input.changes], columns=table.columns)
      tab = "'" + table.sheet.replace("'", "''") + "'!" if table.sheet else ""
      start = f"{tab}{table.first_column}{input.row_number}"
      sheets_set_cells(spreadsheet_id=table.spreadsheet_id, range=start, values=placed.values)
      return {"row_number": input.row_number}

  - name: sheets_clear_cells
    description: Empties a range in Google Sheets, and keeps its formatting.
    call: POST /spreadsheets/{spreadsheet_id}/values/{range}:clear
    scopes: *write
    output: {clearedRange?: string}

  - name: sheets_create_spreadsheet
    description: Creates an empty spreadsheet in Google Sheets.
    call: POST /spreadsheets
    scopes: [https://www.googleapis.com/auth/drive.file]
    input:
      properties: {title: string}
    output: *about

  - name: sheets_change_spreadsheet
    description: Applies the API's own requests to a spreadsheet, all or none.
    helper: true
    call: POST /spreadsheets/{spreadsheet_id}:batchUpdate
    scopes: *write
    input:
      requests: [{addSheet: {properties: {title: string}}}]
    output: {spreadsheetId?: string}

  - name: sheets_add_sheet
    description: Adds an empty sheet, as a new tab, to a Google spreadsheet.
    input:
      spreadsheet_id: *spreadsheet_id
      title: string
    output: {title: string}
    python: |
      adding = {"addSheet": {"properties": {"title": input.title}}}
      sheets_change_spreadsheet(spreadsheet_id=input.spreadsheet_id, requests=[adding])
      return {"title": input.title}
