version: 2

models:
  - name: ad_days
    description: One row for each of the company's ad campaigns and each day on which it spent.
    columns:
      - name: day
        description: The day in the ad account's time zone, which is the shop's.
      - name: platform
        description: Google Ads or Meta.
      - name: campaign
        description: Its current name.
      - name: spend_cents
        description: In dollar cents, at that month's exchange rate.
      - name: clicks
        description: Clicks that led to the shop.
      - name: impressions
        description: How often its ads were shown.
      - name: claimed_orders
        description: The purchases that the platform credits to it, view-through ones included.
      - name: claimed_cents
        description: The value that the platform reports for those, in dollar cents.
      - name: view_through_orders
        description: The claimed orders that followed no click on it. The shop credits these to other origins.
