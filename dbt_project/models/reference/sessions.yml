version: 2

models:
  - name: sessions
    description: >
      One row for each visit to the live shop by a person, since web analytics began. In the season's unsettled last
      days it lacks any visitors who refused cookies.
    columns:
      - name: started_on
        description: The day in the shop's time zone.
      - name: channel
        description: How this session came, from its own source and medium.
      - name: campaign
        description: The ad campaign's current name. NULL for unpaid channels.
      - name: step
        description: The furthest reached. 0 landed, 1 viewed a product, 2 added to cart, 3 began checkout, 4 purchased.
      - name: product
        description: The one product whose page it viewed, if any.
      - name: is_first_visit
        description: Whether it is the visitor's first session ever. A visitor is one browser on one device.
      - name: purchases
        description: The orders placed in it.
