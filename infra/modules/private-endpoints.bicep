param location string
param tags object
param subnetId string
param dnsZoneIds object
param targets { id: string, service: string }[]

// A subnet takes one change at a time.
@batchSize(1)
resource endpoints 'Microsoft.Network/privateEndpoints@2023-11-01' = [
  for target in targets: {
    name: '${last(split(target.id, '/'))}-${target.service}'
    location: location
    tags: tags
    properties: {
      subnet: { id: subnetId }
      privateLinkServiceConnections: [
        #disable-next-line use-resource-id-functions
        { name: target.service, properties: { privateLinkServiceId: target.id, groupIds: [target.service] } }
      ]
    }
  }
]

resource zones 'Microsoft.Network/privateEndpoints/privateDnsZoneGroups@2023-11-01' = [
  for (target, index) in targets: if (contains(dnsZoneIds, target.service)) {
    parent: endpoints[index]
    name: 'default'
    properties: {
      privateDnsZoneConfigs: [{ name: target.service, properties: { privateDnsZoneId: dnsZoneIds[target.service] } }]
    }
  }
]
