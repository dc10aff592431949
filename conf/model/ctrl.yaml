name: Salesforce/ctrl
