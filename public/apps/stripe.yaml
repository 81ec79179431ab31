title: Stripe
server: https://api.stripe.com
path: /v1
http:
  headers:
    Authorization: Bearer {secret:STRIPE_KEY}
sign_in:
  STRIPE_KEY:
    title: Stripe
    key_steps:
      - Open https://dashboard.stripe.com/apikeys. To try things out, switch to a sandbox first.
      - Create a restricted key that may read Balance, and read or write what the workflow uses.
      - Copy the key, which starts with rk_.
    test_url: "{server}/v1/balance"
whole_api: {}

in_paths:
  customer_id: &customer string - A customer's id, which starts with cus_
  subscription_id: string - It starts with sub_

shapes:
  - &paging {by: last_item, arg: starting_after, size: limit, items: data}
  - &large_pages {defaults: {limit: 100}}
  - &dated
    defaults: {limit: 100}
    parameters: {since: {name: "created[gte]"}, until: {name: "created[lt]"}}
  - &form
    body: form
    parameters: {metadata: {style: deepObject}}
  - &limit integer - Items on a page, up to 100
  - &time integer - In seconds since 1970
  - &amount integer - In the currency's smallest unit, such as cents
  - &metadata object - Texts of your own, by name
  - &customer_record
    id: string
    name?: string|null
    email?: string|null
    phone?: string|null
    description?: string|null
    metadata?: object
    created: *time
  - &subscription
    id: string
    customer: string
    status: string
    cancel_at_period_end: boolean
    created: *time
    items:
      data: [{quantity?: integer, price: {id: string, unit_amount?: integer|null, currency: string}}]
  - &funds [{amount: *amount, currency: string}]

tools:
  - name: stripe_list_customers
    description: Lists Stripe customers, newest first, or finds one by email address.
    call: GET /customers
    input: {email?: string, since?: *time, until?: *time, limit?: *limit, starting_after?: string}
    http: *dated
    paging: *paging
    output: {data: [*customer_record], has_more: boolean}
    starts:
      - title: New customer
        trigger: {type: poll, key: id, since: since}

  - name: stripe_get_customer
    description: Gives one Stripe customer by id.
    call: GET /customers/{customer_id}
    output: *customer_record

  - name: stripe_create_customer
    description: Creates a Stripe customer.
    call: POST /customers
    input: &details {name?: string, email?: string, phone?: string, description?: string, metadata?: *metadata}
    http: *form
    output: *customer_record

  - name: stripe_update_customer
    description: Changes a Stripe customer's details. What you leave out stays.
    call: POST /customers/{customer_id}
    input: *details
    http: *form
    output: *customer_record

  - name: stripe_list_payments
    description: Lists Stripe payments, or charges, newest first. Failed ones are among them.
    call: GET /charges
    input: {customer?: *customer, since?: *time, until?: *time, limit?: *limit, starting_after?: string}
    http: *dated
    paging: *paging
    output:
      data:
        - &payment
          id: string
          amount: *amount
          amount_refunded: integer
          currency: string
          status: string - succeeded, pending or failed
          customer?: string|null
          description?: string|null
          receipt_email?: string|null
          failure_message?: string|null
          created: *time
      has_more: boolean
    starts:
      - title: New payment
        trigger: {type: poll, key: id, since: since}
      - title: Payment succeeded
        trigger:
          type: webhook
          path: stripe-payments
          verify: {scheme: stripe, secret: STRIPE_WEBHOOK_SECRET}
          only: {type: charge.succeeded}
        event: {id: string, type: string, created: *time, data: {object: *payment}}

  - name: stripe_refund_payment
    description: Refunds a Stripe payment, wholly or in part.
    call: POST /refunds
    input:
      charge: string - The payment's id
      amount?: integer - In the currency's smallest unit. All of it unless you say
      reason?: duplicate|fraudulent|requested_by_customer
    http: {body: form}
    output: {id: string, amount: *amount, currency: string, status?: string|null}

  - name: stripe_list_invoices
    description: Lists Stripe invoices, newest first.
    call: GET /invoices
    input:
      customer?: *customer
      status?: draft|open|paid|uncollectible|void - The unpaid ones are `open`
      since?: *time
      until?: *time
      limit?: *limit
      starting_after?: string
    http: *dated
    paging: *paging
    output:
      data:
        - id: string
          number?: string|null
          customer?: string|null
          customer_name?: string|null
          customer_email?: string|null
          status?: string|null
          total: *amount
          amount_remaining: *amount
          currency: string
          due_date?: integer|null
          hosted_invoice_url?: string|null - Where the customer can see and pay it
          created: *time
      has_more: boolean

  - name: stripe_list_subscriptions
    description: Lists Stripe subscriptions.
    call: GET /subscriptions
    input:
      customer?: *customer
      status?: active|trialing|past_due|unpaid|canceled|all - All but the cancelled unless you say
      limit?: *limit
      starting_after?: string
    http: *large_pages
    paging: *paging
    output: {data: [*subscription], has_more: boolean}

  - name: stripe_cancel_subscription
    description: Ends a Stripe subscription at once.
    call: DELETE /subscriptions/{subscription_id}
    output: *subscription

  - name: stripe_list_products
    description: Lists the products of your Stripe account.
    call: GET /products
    input: {active?: boolean, limit?: *limit, starting_after?: string}
    http: *large_pages
    paging: *paging
    output:
      data: [{id: string, name: string, description?: string|null, active: boolean}]
      has_more: boolean

  - name: stripe_list_prices
    description: Lists the prices of your Stripe products.
    call: GET /prices
    input: {product?: string - Its id, active?: boolean, limit?: *limit, starting_after?: string}
    http: *large_pages
    paging: *paging
    output:
      data: [{id: string, product: string, unit_amount?: integer|null, currency: string, type: string}]
      has_more: boolean

  - name: stripe_create_payment_link
    description: Makes a link to a Stripe page at which anybody can pay for some products.
    call: POST /payment_links
    input:
      line_items: [{price: string - A price's id, quantity: integer}]
    http:
      body: form
      parameters: {line_items: {style: deepObject}}
    output: {id: string, url: string}

  - name: stripe_get_balance
    description: Gives the money in your Stripe account, by currency.
    call: GET /balance
    output: {available: *funds, pending: *funds}
