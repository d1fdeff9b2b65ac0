// Simulates boxes and balls that fall onto the ground, some of them joined in pairs.
#include "box2d/box2d.h"

int main() {
  b2World world({0, -10});
  b2BodyDef definition;
  b2EdgeShape ground;
  ground.SetTwoSided({-40, 0}, {40, 0});
  b2Body* previous = world.CreateBody(&definition);
  previous->CreateFixture(&ground, 0);
  b2PolygonShape box;
  box.SetAsBox(0.5F, 0.5F);
  b2CircleShape ball;
  ball.m_radius = 0.5F;
  definition.type = b2_dynamicBody;
  for (int index = 0; index < 120; ++index) {
    definition.position.Set(index % 10 * 1.1F + index * 0.02F, 1 + index / 10 * 1.2F);
    b2Body* const body = world.CreateBody(&definition);
    body->CreateFixture(index % 3 ? static_cast<b2Shape*>(&box) : &ball, 1);
    if (index % 10 == 5) {
      b2RevoluteJointDef joint;
      joint.Initialize(previous, body, definition.position);
      world.CreateJoint(&joint);
    }
    previous = body;
  }
  for (int step = 0; step < 300; ++step) world.Step(1.0F / 60, 8, 3);
}
