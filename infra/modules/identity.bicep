// The function app's identity. It is user-assigned, so its roles exist before the app does, and outlive it.
param id string
param create bool
param location string
param tags object

var parts = split(id, '/')

resource created 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = if (create) {
  name: parts[8]
  location: location
  tags: tags
}

resource given 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' existing = if (!create) {
  name: parts[8]
  scope: resourceGroup(parts[2], parts[4])
}

output principalId string = create ? created!.properties.principalId : given!.properties.principalId
output clientId string = create ? created!.properties.clientId : given!.properties.clientId
