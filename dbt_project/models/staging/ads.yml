version: 2

models:
  - name: campaign_names
    description: One row for each name that one of the company's campaigns ever had, with its current name and platform.
  - name: stg_google_ads__spend
    description: One row for each account, campaign, day, device and network. Money is in the account's currency.
  - name: stg_facebook_ads__spend
    description: One row for each account, ad and day. Money is in the account's currency.
