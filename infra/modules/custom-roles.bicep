// A role's name is unique in a tenant, so each subscription's has the subscription's id in it.
targetScope = 'subscription'

param keys string[]

var roles = loadJsonContent('../roles.json')

resource definitions 'Microsoft.Authorization/roleDefinitions@2022-04-01' = [
  for key in keys: {
    name: guid(subscription().subscriptionId, 'runledger', key)
    properties: {
      roleName: '${roles[key].name} (${subscription().subscriptionId})'
      description: roles[key].description
      type: 'CustomRole'
      assignableScopes: [subscription().id]
      permissions: [{ actions: roles[key].actions, dataActions: roles[key].dataActions }]
    }
  }
]
