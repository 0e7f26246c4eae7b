app_title: The corner shop
