"""The SQL audit: does an episode's SQL give the golden on both the warehouse and the twin?"""
